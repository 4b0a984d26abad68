import { describe, expect, it } from "vitest";
import { buildParticipants, buildRunPath } from "../../support/panels.ts";
import { workerTransport } from "../../support/team.ts";
import { createTeamWithPanel } from "../support/panels.ts";
import { buildToolCallReply } from "../support/scripted-model.ts";

const buildAskToolReply = (args = { topic: "Kafka?" }) => buildToolCallReply("ask", args);
const messages = [{ role: "user", content: "Decide" }];

async function createFixture(replies, agentFields = {}) {
  const panelFixture = await createTeamWithPanel(replies, { participants: buildParticipants("Ann") });
  const { owner, panel, project, model } = panelFixture;
  const toolFields = { project_id: project.id, name: "ask", type: "discussion" };
  const tool = await owner.requestOk("POST /api/v1/tools", { ...toolFields, discussion: { discussion_id: panel.id } });
  const agent = await owner.requestOk("POST /api/v1/agents", {
    project_id: project.id,
    ai_provider_id: model.providerId,
    instructions: "Be brief.",
    tool_ids: [tool.id],
    ...agentFields,
  });
  const requestGeneration = (requestFields = {}) =>
    owner.request(`POST /api/v1/agents/${agent.id}/generate`, { messages, ...requestFields });
  return { ...panelFixture, toolFields, tool, agent, requestGeneration };
}

describe("a discussion tool", () => {
  it("returns only the outcome and the run's id", async () => {
    const { owner, panel, tool } = await createFixture(["Outcome"]);
    expect(tool.discussion_id).toBe(panel.id);
    const callTool = (input) => owner.request(`POST /api/v1/tools/${tool.id}/call`, { input });
    expect((await callTool({ topic: "Kafka?" })).body).toEqual({
      outcome: "Outcome",
      run_id: expect.stringMatching(/^drn_/),
    });
    expect((await callTool({ topic: "Fails" })).body.outcome).toBe("");
    expect((await callTool({ topic: " " })).status).toBe(400);
    await owner.requestOk(`DELETE /api/v1/discussions/${panel.id}`);
    expect((await callTool({ topic: "Kafka?" })).status).toBe(404);
    expect(await owner.requestOk("GET /api/v1/tools")).toMatchObject([{ id: tool.id }]);
  });

  it("requires a discussion in the same Project", async () => {
    const { owner, panel, toolFields } = await createFixture([]);
    const otherProject = await owner.requestOk("POST /api/v1/projects", { name: "Other" });
    const tryCreateTool = async (overrides) =>
      (await owner.request("POST /api/v1/tools", { ...toolFields, ...overrides })).status;
    expect(await tryCreateTool({})).toBe(400);
    expect(await tryCreateTool({ discussion_id: panel.id, type: "http" })).toBe(400);
    expect(await tryCreateTool({ discussion_id: panel.id, project_id: otherProject.id })).toBe(404);
  });
});

describe("an agent", () => {
  it("runs the discussion and then responds when tool_choice is required", async () => {
    const { owner, model, agent, requestGeneration } = await createFixture(
      [buildAskToolReply(), "Outcome", { text: "Migrate.", usage: { input: 9000, cached: 9000, output: 100 } }],
      {
        tool_choice: "required",
      },
    );
    const { status, body } = await requestGeneration();
    expect(status).toBe(200);
    expect(body).toMatchObject({ text: "Migrate.", output: { content: "Migrate.", finish_reason: "stop" } });
    const [firstRequest, , lastRequest] = await model.getRequests();
    expect(firstRequest).toMatchObject({
      tool_choice: "required",
      messages: [{ role: "system", content: "Be brief." }, {}],
    });
    expect(firstRequest.tools[0].function.parameters.required).toEqual(["topic"]);
    expect(lastRequest.tool_choice ?? "auto").toBe("auto");
    const result = JSON.parse(lastRequest.messages.at(-1).content);
    expect(result).toEqual({ outcome: "Outcome", run_id: expect.any(String) });

    const run = await owner.requestOk(`GET ${buildRunPath({ id: result.run_id })}`);
    expect(run).toMatchObject({ initiator_generation_id: body.id, started_by: { username: owner.name } });
    expect(await owner.requestOk(`GET /api/v1/traces/${run.trace_id}/tree?include=generations`)).toMatchObject({
      id: body.trace_id,
      step_count: 2,
      steps: [{ tool_calls: [{ name: "ask", run_id: run.id }] }, {}],
      generations: [{ id: body.id, status: "completed" }],
      children: [{ id: run.trace_id, parent_trace_id: body.trace_id, root_trace_id: body.trace_id }],
    });
    expect((await owner.requestOk("GET /api/v1/generations", { agent_id: agent.id })).total).toBe(1);
    expect((await owner.requestOk("GET W/usage")).items).toContainEqual(
      expect.objectContaining({ source: "agent", calls: 2, cached_input_tokens: 9000, credits: 2 }),
    );
    expect((await owner.request(`DELETE /api/v1/agents/${agent.id}`)).body.error.code).toBe("AGENT_HAS_DEPENDENTS");
    await owner.requestOk(`DELETE /api/v1/agents/${agent.id}?force=true`);
  });

  it("applies a step rule only to its step, and can correct an invalid tool call", async () => {
    const stepRules = [{ step: 1, tool_choice: { type: "tool", tool_name: "ask" } }];
    const { model, requestGeneration } = await createFixture(
      [buildAskToolReply({}), buildAskToolReply(), "Outcome", "Done"],
      { step_rules: stepRules },
    );
    expect((await requestGeneration()).body.text).toBe("Done");
    const [firstRequest, secondRequest] = await model.getRequests();
    expect(firstRequest.tool_choice).toEqual({ type: "function", function: { name: "ask" } });
    expect(secondRequest.tool_choice ?? "auto").toBe("auto");
    expect(secondRequest.messages.at(-1).content).toContain("topic: Required");
  });

  it("stops at max_steps", async () => {
    const { requestGeneration } = await createFixture([buildAskToolReply(), "Outcome"], { max_steps: 1 });
    expect((await requestGeneration()).body.output).toMatchObject({ content: "", finish_reason: "tool-calls" });
  });

  it("streams its answer, and a failure, as server-sent events", async () => {
    const { requestGeneration } = await createFixture([
      buildAskToolReply(),
      "Outcome",
      { chunks: ["Mig", "rate"] },
      { status: 401 },
    ]);
    const { body, headers } = await requestGeneration({ stream: true });
    expect(headers.get("Content-Type")).toBe("text/event-stream");
    const frames = body
      .split("\n\n")
      .filter(Boolean)
      .map((frame) => frame.replace("data: ", ""));
    expect(frames.pop()).toBe("[DONE]");
    expect(frames.map((frame) => JSON.parse(frame).choices[0].delta.content).join("")).toBe("Migrate");
    expect((await requestGeneration({ stream: true })).body).toMatch(/^data: \{"error":".+"\}\n\n$/);
  });

  it("streams text before the model has finished", async () => {
    const { owner, model, agent } = await createFixture([{ chunks: ["Mig", "rate"], holdAfter: 1 }]);
    const response = await workerTransport.fetch(`/api/v1/agents/${agent.id}/generate`, {
      method: "POST",
      headers: { Authorization: `Bearer ${owner.token}` },
      body: JSON.stringify({ messages, stream: true }),
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toContain("Mig");
    await reader.cancel();
    await model.release();
    await expect.poll(async () => (await owner.requestOk("GET /api/v1/generations?status=in_progress")).total).toBe(0);
  });

  it("reports its provider's failure as 502, and records it", async () => {
    const { owner, requestGeneration } = await createFixture([{ status: 401 }]);
    const { status, body } = await requestGeneration();
    expect([status, body.error.code, body.error.meta.providerStatusCode]).toEqual([502, "AI_PROVIDER_ERROR", 401]);
    expect((await owner.requestOk(`GET /api/v1/generations/${body.error.meta.generation_id}`)).status).toBe("failed");
  });

  it("rejects `reasoning`, empty messages, and a token that cannot start runs", async () => {
    const { owner, agent, requestGeneration } = await createFixture([]);
    expect((await requestGeneration({ reasoning: { effort: "high" } })).body.error.meta.unknownFields).toEqual([
      "reasoning",
    ]);
    expect((await requestGeneration({ messages: [] })).status).toBe(400);
    const agentsOnlyClient = await owner.createScopedClient({ scopes: ["assign:write"], actions: ["agents:*"] });
    expect((await agentsOnlyClient.request(`POST /api/v1/agents/${agent.id}/generate`, { messages })).status).toBe(403);
  });
});
