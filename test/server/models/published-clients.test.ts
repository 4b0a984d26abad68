import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SoatClient } from "@soat/sdk";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createModelScript } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

const DEPLOYMENT_API_KEY = "the-deployments-key";
let server: Awaited<ReturnType<typeof startTestServer>>;
let deploymentModel: Awaited<ReturnType<typeof createModelScript>>;

beforeAll(async () => {
  deploymentModel = await createModelScript();
  server = await startTestServer({
    MODEL_BASE_URL: deploymentModel.baseUrl,
    MODEL_NAME: "house",
    MODEL_API_KEY: DEPLOYMENT_API_KEY,
  });
});
afterAll(() => server.stop());

async function createTeamWithProject() {
  const owner = await createRemoteTeam(server);
  return { owner, project_id: (await owner.requestOk("POST W/projects", { name: "Research", key: "RES" })).id };
}

test("the SDK creates, lists, reads, updates and deletes secrets, providers and agents", async () => {
  const { owner, project_id } = await createTeamWithProject();
  const { secrets, aiProviders, agents } = new SoatClient({ baseUrl: server.url, token: owner.token });
  const query = { project_id };

  const { data: secret } = await secrets.createSecret({ body: { project_id, name: "Key", value: "v" } });
  const secretParams = { path: { secret_id: secret.id } };
  await secrets.updateSecret({ ...secretParams, body: { name: "Renamed" } });
  expect((await secrets.getSecret(secretParams)).data).toMatchObject({ project_id, name: "Renamed", has_value: true });

  const body = { project_id, name: "Claude", provider: "anthropic", default_model: "a", secret_id: secret.id };
  const { data: provider } = await aiProviders.createAiProvider({ body });
  const providerParams = { path: { ai_provider_id: provider.id } };
  await aiProviders.updateAiProvider({ ...providerParams, body: { default_model: "b" } });
  expect((await aiProviders.getAiProvider(providerParams)).data).toMatchObject({ ...body, default_model: "b" });

  const { data: agent } = await agents.createAgent({ body: { project_id, ai_provider_id: provider.id } });
  const agentParams = { path: { agent_id: agent.id } };
  await agents.updateAgent({ ...agentParams, body: { name: "Scout" } });
  expect((await agents.getAgent(agentParams)).data).toMatchObject({ name: "Scout", max_steps: 20, tool_ids: null });

  const requestLists = () => [
    secrets.listSecrets({ query }),
    aiProviders.listAiProviders({ query }),
    agents.listAgents({ query }),
  ];
  const listAllIds = async () => (await Promise.all(requestLists())).flatMap(({ data }) => data.map(({ id }) => id));
  expect(await listAllIds()).toEqual([secret.id, provider.id, agent.id]);
  expect((await secrets.deleteSecret(secretParams)).error.error.code).toBe("SECRET_HAS_DEPENDENTS");
  await agents.deleteAgent(agentParams);
  await aiProviders.deleteAiProvider(providerParams);
  await secrets.deleteSecret(secretParams);
  expect(await listAllIds()).toEqual([]);
});

test("the CLI creates an agent, and reasoning is rejected as an unknown field", async () => {
  const { owner, project_id } = await createTeamWithProject();
  async function runSoatCli(command) {
    const env = { SOAT_BASE_URL: server.url, SOAT_TOKEN: owner.token, HOME: server.dataDirectory };
    const args = ["node_modules/@soat/cli/bin/soat", ...command.split(" "), "--project-id", project_id];
    return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
  }
  const secret = await runSoatCli("create-secret --name Key --value v");
  const provider = await runSoatCli(
    `create-ai-provider --name GPT --provider openai --default-model m --secret-id ${secret.id}`,
  );
  const stepRules = [{ step: 1, tool_choice: { type: "tool", tool_name: "ask" } }];
  const createCommand = `create-agent --ai-provider-id ${provider.id}`;
  const agent = await runSoatCli(`${createCommand} --tool-ids ["tool_1"] --step-rules ${JSON.stringify(stepRules)}`);
  expect(agent).toMatchObject({ project_id, tool_ids: ["tool_1"], step_rules: stepRules });
  await expect(runSoatCli(`${createCommand} --reasoning {"effort":"high"}`)).rejects.toThrow(
    /unknownFields[^\]]*reasoning/,
  );
});

test("the deployment's model is the default, and its API key is sent to no other provider", async () => {
  const { owner } = await createTeamWithProject();
  await deploymentModel.add("From the house model");
  expect((await sendAndWaitForResponse(owner, "Tell me a joke")).content).toBe("From the house model");
  expect(await deploymentModel.getRequestDetails()).toMatchObject([
    { headers: { authorization: `Bearer ${DEPLOYMENT_API_KEY}` }, body: { model: "house", stream: true } },
  ]);
  const providers = await owner.requestOk("GET /api/v1/ai-providers");
  expect(providers).toMatchObject([{ id: "aip_default", default_model: "house" }]);
  expect(JSON.stringify(providers)).not.toContain(deploymentModel.baseUrl);

  const otherModel = await createModelScript(["OK"]);
  const draftProvider = { provider: "custom", default_model: "m", base_url: otherModel.baseUrl };
  await owner.requestOk("POST W/provider-checks/connection", draftProvider);
  await deploymentModel.add("OK");
  await owner.requestOk("POST W/provider-checks/connection", { ...draftProvider, ai_provider_id: "aip_default" });
  expect(JSON.stringify(await otherModel.getRequestDetails())).not.toContain(DEPLOYMENT_API_KEY);
  expect(server.logs.join()).not.toContain(DEPLOYMENT_API_KEY);
});
