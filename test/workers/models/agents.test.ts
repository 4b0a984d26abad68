import { describe, expect, test } from "vitest";
import { findPart, getMessageReceipts, sendAndWaitForResponse, submitDecisionAndWait } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { buildToolCallReply, getLastModelRequest, getToolResultTexts } from "../support/scripted-model.ts";

const createAgent = (owner, fields = {}) =>
  owner.requestOk("POST /api/v1/agents", { name: "Grumpy Reviewer", ai_provider_id: null, ...fields });

const askAgent = (member, { id }, text) =>
  sendAndWaitForResponse(member, text, { entity_references: [{ kind: "agent", id }] });

async function createProjectWithTask(owner, projectKey, visibility = "workspace") {
  const project = await owner.requestOk("POST W/projects", { name: projectKey, key: projectKey, visibility });
  await owner.requestOk("POST W/tasks", { project_id: project.id, title: `Work in ${projectKey}` });
  return project;
}

describe("defining Agents", () => {
  test("only admins define Agents, updates are partial, and camelCase fields are accepted", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const agent = await createAgent(owner, { instructions: "Grumble", maxSteps: 3, permissions: { access: "read" } });
    expect((await member.request("POST /api/v1/agents", { ai_provider_id: null })).status).toBe(403);
    expect((await member.request(`PUT /api/v1/agents/${agent.id}`, { name: "Mine" })).status).toBe(403);
    await owner.requestOk(`PATCH /api/v1/agents/${agent.id}`, { name: "Renamed", instructions: null });
    expect(await member.requestOk("GET /api/v1/agents")).toMatchObject([
      { name: "Renamed", instructions: null, max_steps: 3, permissions: { access: "read" } },
    ]);
  });

  test.each([
    [{ reasoning: { effort: "high" } }, 400, { code: "VALIDATION_FAILED", meta: { unknownFields: ["reasoning"] } }],
    [{ ai_provider_id: undefined }, 400, { code: "VALIDATION_FAILED", meta: { missingFields: ["aiProviderId"] } }],
    [{ ai_provider_id: "aip_none" }, 400, { code: "AI_PROVIDER_NOT_FOUND" }],
    [{ boundary_policy: { statement: [] } }, 400, { message: "boundary_policy: Not supported" }],
    [{ temperature: "hot" }, 400, { code: "VALIDATION_FAILED" }],
    [{ project_id: "proj_none" }, 403, { code: "FORBIDDEN" }],
  ])("%j is rejected", async (fields, status, error) => {
    const response = await (await createTeam()).request("POST /api/v1/agents", { ai_provider_id: null, ...fields });
    expect(response).toMatchObject({ status, body: { error } });
  });

  test("a Project-scoped token creates Agents in its Project, and cannot modify or reference resources outside it", async () => {
    const owner = await createTeam();
    const [ownProject, otherProject] = [
      await createProjectWithTask(owner, "OWN"),
      await createProjectWithTask(owner, "OTH"),
    ];
    const [otherProjectAgent, sharedAgent] = [
      await createAgent(owner, { project_id: otherProject.id }),
      await createAgent(owner),
    ];
    const secret = await owner.requestOk("POST /api/v1/secrets", { name: "Shared", value: "v" });
    const projectClient = await owner.createScopedClient({ scopes: ["assign:admin"], project_ids: [ownProject.id] });
    const createdAgent = await createAgent(projectClient);
    expect(createdAgent.project_id).toBe(ownProject.id);
    expect((await projectClient.requestOk("GET /api/v1/agents")).map(({ id }) => id).sort()).toEqual(
      [createdAgent.id, sharedAgent.id].sort(),
    );
    const sharedSecretProvider = { name: "Mine", provider: "openai", default_model: "m", secret_id: secret.id };
    for (const [route, args] of [
      [`GET /api/v1/agents/${otherProjectAgent.id}`],
      ["GET /api/v1/agents", { project_id: otherProject.id }],
      [`DELETE /api/v1/agents/${sharedAgent.id}`],
      ["POST /api/v1/ai-providers", sharedSecretProvider],
    ]) {
      expect((await projectClient.request(route, args)).status, route).toBe(403);
    }
  });

  test("deleting a Project requires force, and preserves a provider that is used elsewhere", async () => {
    const owner = await createTeam();
    const { id: projectId } = await owner.requestOk("POST W/projects", { name: "Empty", key: "EMP" });
    const provider = { project_id: projectId, name: "Hosted", provider: "openai", default_model: "m", api_key: "k" };
    const usedProvider = await owner.requestOk("POST /api/v1/ai-providers", provider);
    const unusedProvider = await owner.requestOk("POST /api/v1/ai-providers", provider);
    const workspaceAgent = await createAgent(owner, { ai_provider_id: usedProvider.id });
    await createAgent(owner, { project_id: projectId, ai_provider_id: unusedProvider.id });
    expect((await owner.request(`DELETE /api/v1/projects/${projectId}`)).status).toBe(409);
    await owner.requestOk(`DELETE /api/v1/projects/${projectId}?force=true`);
    expect(await owner.requestOk("GET /api/v1/agents")).toMatchObject([{ id: workspaceAgent.id }]);
    expect(await owner.requestOk("GET /api/v1/ai-providers")).toMatchObject([
      { id: usedProvider.id, project_id: null },
    ]);
    expect(await owner.requestOk("GET /api/v1/secrets")).toMatchObject([
      { id: usedProvider.secret_id, project_id: null },
    ]);
  });
});

describe("asking an Agent", () => {
  test("an Agent is suggested, and responds under its name with its own instructions and model", async () => {
    const owner = await createTeam();
    const agentModel = await setUpScriptedModel(owner, ["Hmph."]);
    const defaultModel = await setUpScriptedModel(owner);
    const agent = await createAgent(owner, {
      ai_provider_id: agentModel.providerId,
      model: "special",
      instructions: "Always grumble",
    });
    const { agents } = await owner.requestOk("GET W/reference-options", {
      q: "rev",
      types: "agent",
      surface: "discuss",
    });
    expect(agents).toMatchObject([{ id: agent.id, label: "Grumpy Reviewer" }]);
    const response = await askAgent(owner, agent, "How is it going?");
    expect(response.content).toBe("Hmph.");
    expect(JSON.stringify(response)).toContain("Grumpy Reviewer");
    const [request] = await agentModel.getRequests();
    expect([request.model, request.messages[0].content]).toEqual([
      "special",
      expect.stringContaining("Always grumble"),
    ]);
    expect(await defaultModel.getRequests()).toEqual([]);
  });

  test("a paused, deleted or hidden Agent is unavailable, with no fallback to the default model", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const model = await setUpScriptedModel(owner);
    const pausedAgent = await createAgent(owner, { status: "paused" });
    const deletedAgent = await createAgent(owner);
    const hiddenAgent = await createAgent(owner, {
      name: "Merger",
      project_id: (await createProjectWithTask(owner, "HID", "private")).id,
    });
    await owner.requestOk(`DELETE /api/v1/agents/${deletedAgent.id}`);
    for (const agent of [pausedAgent, deletedAgent, hiddenAgent]) {
      const responseJson = JSON.stringify(await askAgent(member, agent, "Hello?"));
      expect(responseJson).toContain("unavailable");
      expect(responseJson).not.toContain("Merger");
    }
    expect(await model.getRequests()).toEqual([]);
    expect(await member.requestOk("GET /api/v1/agents")).toMatchObject([{ id: pausedAgent.id }]);
  });

  test("an Agent reads only Projects that both it and the member can access", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const [sharedProject, agentOnlyProject] = [
      await createProjectWithTask(owner, "BOTH"),
      await createProjectWithTask(owner, "AGT", "private"),
    ];
    await createProjectWithTask(owner, "MEM");
    const calls = ["BOTH-1", "AGT-1", "MEM-1"].map((task) => ({ name: "task_get", arguments: { task } }));
    const model = await setUpScriptedModel(owner, [{ calls }, "Done"]);
    await askAgent(
      member,
      await createAgent(owner, { permissions: { project_ids: [sharedProject.id, agentOnlyProject.id] } }),
      "Look around",
    );
    const toolResults = getToolResultTexts(await getLastModelRequest(model));
    expect(toolResults).toHaveLength(3);
    expect(toolResults[0]).toContain("Work in BOTH");
    expect(JSON.stringify(await model.getRequests())).not.toMatch(/Work in (AGT|MEM)/);
  });

  test.each([[{ access: "read" }], [{ operations: ["task.get"] }]])(
    "an Agent with permissions %j changes nothing",
    async (permissions) => {
      const owner = await createTeam();
      await createProjectWithTask(owner, "WRK");
      const commentReply = buildToolCallReply("task_comment_create", { task: "WRK-1", body: "Mine" });
      const model = await setUpScriptedModel(owner, [commentReply, { text: "I cannot", repeat: true }]);
      const agent = await createAgent(owner, { permissions });
      expect(findPart(await askAgent(owner, agent, "Leave a remark"), "interaction")).toBeUndefined();
      await askAgent(owner, agent, "Comment on WRK-1: Direct");
      expect((await owner.requestOk("GET W/tasks/WRK-1/comments")).items).toEqual([]);
      expect((await model.getRequests())[0].tools.map((tool) => tool.function.name)).not.toContain(
        "task_comment_create",
      );
    },
  );

  test("an Agent's proposed change requires the member's approval, and is attributed to the Agent", async () => {
    const owner = await createTeam();
    await createProjectWithTask(owner, "WRK");
    await setUpScriptedModel(owner, [
      buildToolCallReply("task_comment_create", { task: "WRK-1", body: "Needs work" }),
      "Said so.",
    ]);
    const approvalResponse = await askAgent(owner, await createAgent(owner), "Leave a remark");
    expect((await owner.requestOk("GET W/tasks/WRK-1/comments")).items).toEqual([]);
    expect(getMessageReceipts(await submitDecisionAndWait(owner, approvalResponse, "approve"))).toHaveLength(1);
    const { items } = await owner.requestOk("GET W/tasks/WRK-1/comments");
    expect(items).toMatchObject([{ body: "Needs work" }]);
    expect(JSON.stringify(items)).toContain("Grumpy Reviewer");
  });
});
