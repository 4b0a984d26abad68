import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createConfig, createClient as createGenericClient, SoatClient } from "@soat/sdk";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createClient } from "../../../shared/client/index.ts";
import { createModelScript } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

const execFileAsync = promisify(execFile);
const TOPIC = "Should we migrate the queue to Kafka?";
const participants = [
  { name: "Advocate", prompt: "Steelman the proposal." },
  { name: "Skeptic", prompt: "Attack the strongest claim." },
];
const deliberationReplies = ["For 1", "Against 1", "For 2", "Against 2", "Migrate slowly."];
const askToolCall = { calls: [{ name: "ask", arguments: { topic: TOPIC } }] };

describe("published clients", () => {
  let [server, token] = [];
  beforeAll(async () => {
    server = await startTestServer();
    ({ token } = await createRemoteTeam(server));
  });
  afterAll(() => server.stop());

  async function runSoatCli(command, flags) {
    const args = Object.entries(flags).flatMap(([name, value]) => [
      `--${name}`,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    const env = { PATH: process.env.PATH, HOME: server.dataDirectory, SOAT_BASE_URL: server.url, SOAT_TOKEN: token };
    return JSON.parse(
      (await execFileAsync(process.execPath, ["node_modules/.bin/soat", command, ...args], { env })).stdout,
    );
  }

  async function postWithCurl(path, body) {
    const headers = ["-H", `Authorization: Bearer ${token}`, "-H", "Content-Type: application/json"];
    const args = [
      "--noproxy",
      "*",
      "-X",
      "POST",
      `${server.url}/api/v1${path}`,
      ...headers,
      "-d",
      JSON.stringify(body, null, 2),
    ];
    return JSON.parse((await execFileAsync("curl", args)).stdout);
  }

  const buildPanelBody = (project, provider) => ({
    project_id: project.id,
    name: "Design review panel",
    ai_provider_id: provider.id,
    max_rounds: 2,
    participants,
  });

  it("drives a panel with curl and @soat/cli", async () => {
    const model = await createModelScript([
      ...deliberationReplies,
      ...deliberationReplies,
      askToolCall,
      ...deliberationReplies,
      "We will.",
    ]);
    const project = await runSoatCli("create-project", { name: "From the CLI" });
    const projectFlag = { "project-id": project.id };
    const secret = await runSoatCli("create-secret", { ...projectFlag, name: "key", value: "sk-scripted" });
    const provider = await runSoatCli("create-ai-provider", {
      ...projectFlag,
      name: "Scripted",
      provider: "openai",
      "default-model": "scripted",
      "secret-id": secret.id,
      "base-url": model.baseUrl,
    });

    const discussion = await postWithCurl("/discussions", buildPanelBody(project, provider));
    const run = await postWithCurl(`/discussions/${discussion.id}/runs`, { topic: TOPIC });
    expect(run).toMatchObject({ status: "completed", outcome: "Migrate slowly.", topic: TOPIC });
    expect((await model.getRequestDetails())[0].headers.authorization).toBe("Bearer sk-scripted");
    const transcript = await runSoatCli("list-conversation-messages", { "conversation-id": run.conversation_id });
    expect(transcript.data.map(({ content }) => content)).toEqual(deliberationReplies);
    expect((await runSoatCli("get-document", { "document-id": run.outcome_document_id })).content).toBe(
      "Migrate slowly.",
    );

    const tool = await runSoatCli("create-tool", {
      ...projectFlag,
      name: "ask",
      type: "discussion",
      "discussion-id": discussion.id,
    });
    expect((await runSoatCli("call-tool", { "tool-id": tool.id, input: { topic: TOPIC } })).outcome).toBe(
      "Migrate slowly.",
    );
    const agent = await runSoatCli("create-agent", {
      ...projectFlag,
      "ai-provider-id": provider.id,
      "tool-ids": [tool.id],
      "step-rules": [{ step: 1, tool_choice: { type: "tool", tool_name: "ask" } }],
    });
    const generation = await runSoatCli("create-agent-generation", {
      "agent-id": agent.id,
      messages: [{ role: "user", content: TOPIC }],
    });
    expect(generation.output.content).toBe("We will.");
    expect(await runSoatCli("get-trace-tree", { "trace-id": generation.trace_id })).toMatchObject({
      step_count: 2,
      children: [{ step_count: 5 }],
    });
  });

  it("drives a panel with @soat/sdk, and with Colloquy's client in the same style", async () => {
    const model = await createModelScript([
      ...deliberationReplies,
      askToolCall,
      ...deliberationReplies,
      "We will.",
      ...deliberationReplies,
    ]);
    const sdk = new SoatClient({ baseUrl: server.url, token });
    async function unwrapData(responsePromise) {
      const { data, error } = await responsePromise;
      if (error) throw new Error(JSON.stringify(error));
      return data;
    }
    const project = await unwrapData(sdk.projects.createProject({ body: { name: "From the SDK" } }));
    const project_id = project.id;
    const providerBody = {
      project_id,
      name: "Scripted",
      provider: "custom",
      default_model: "scripted",
      base_url: model.baseUrl,
    };
    const provider = await unwrapData(sdk.aiProviders.createAiProvider({ body: providerBody }));
    const actor = await unwrapData(sdk.actors.createActor({ body: { project_id, name: "Eve" } }));

    const { discussions } = createClient({ baseUrl: server.url, token });
    const body = { ...buildPanelBody(project, provider), participants: [{ actor_id: actor.id }, participants[1]] };
    const path = { discussion_id: (await unwrapData(discussions.createDiscussion({ body }))).id };
    const run = await unwrapData(discussions.createDiscussionRun({ path, body: { topic: TOPIC } }));
    const invalidRunResult = await discussions.createDiscussionRun({ path, body: { topic: "" } });
    expect(invalidRunResult).toMatchObject({ data: undefined, error: { status: 400, code: "VALIDATION_FAILED" } });

    const transcript = await unwrapData(
      sdk.conversations.listConversationMessages({ path: { conversation_id: run.conversation_id } }),
    );
    expect(transcript.data[0]).toMatchObject({ actor_id: actor.id, content: "For 1" });
    const document = await unwrapData(sdk.documents.getDocument({ path: { document_id: run.outcome_document_id } }));
    expect(document.content).toBe("Migrate slowly.");

    const tool = await unwrapData(
      sdk.tools.createTool({ body: { project_id, name: "ask", type: "discussion", discussion: path } }),
    );
    const agentBody = { project_id, ai_provider_id: provider.id, tool_ids: [tool.id], tool_choice: "required" };
    const agent = await unwrapData(sdk.agents.createAgent({ body: agentBody }));
    const messages = [{ role: "user", content: TOPIC }];
    expect(
      (await unwrapData(sdk.agents.createAgentGeneration({ path: { agent_id: agent.id }, body: { messages } }))).text,
    ).toBe("We will.");

    const genericClient = createGenericClient(
      createConfig({ baseUrl: server.url, headers: { Authorization: `Bearer ${token}` } }),
    );
    const genericResponse = genericClient.post({
      url: "/api/v1/discussions/{discussion_id}/runs",
      path,
      body: { topic: TOPIC },
    });
    expect((await unwrapData(genericResponse)).outcome).toBe("Migrate slowly.");
    expect((await unwrapData(discussions.listDiscussionRuns({ path, query: { limit: 1 } }))).total).toBe(3);
  });
});
