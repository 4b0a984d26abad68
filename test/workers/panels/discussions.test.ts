import { beforeAll, describe, expect, it } from "vitest";
import { buildParticipants, buildRunPath } from "../../support/panels.ts";
import { createTeam } from "../../support/team.ts";
import { createTeamWithPanel } from "../support/panels.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";

const repeatingReplies = [{ text: "Yes", repeat: true }];

describe("discussions", () => {
  let [owner, baseFields] = [];
  beforeAll(async () => {
    ({ owner, baseFields } = await createTeamWithPanel());
  });
  const createDiscussion = (fields) => owner.request("POST /api/v1/discussions", { ...baseFields, ...fields });

  it("applies defaults, orders participants by position and stores tags verbatim", async () => {
    const { status, body } = await createDiscussion({
      maxRounds: 2,
      tags: { myTag: "x" },
      synthesis: { prompt: "{topic} {typo}" },
      participants: [{ name: "Late", position: 5 }, {}],
    });
    expect(status).toBe(201);
    expect(body).toMatchObject({ max_rounds: 2, description: null, model: null, mode: "sequential" });
    expect(body.id).toMatch(/^disc_/);
    expect(body.tags).toEqual({ myTag: "x" });
    expect(body.synthesis).toEqual({ prompt: "{topic} {typo}" });
    expect(body.template_warnings).toEqual([expect.stringContaining("{typo}")]);
    expect(body.participants).toMatchObject([
      { id: expect.stringMatching(/^dpt_/), name: null, position: 1, effort: null },
      { name: "Late", position: 5 },
    ]);
  });

  it("reports unknown and missing fields", async () => {
    const unknownFieldsResponse = await createDiscussion({
      fooBar: 1,
      participants: [{ id: "x" }],
      synthesis: { temperature: 1 },
    });
    expect(getStatusAndErrorCode(unknownFieldsResponse)).toEqual([400, "VALIDATION_FAILED"]);
    expect(unknownFieldsResponse.body.error.meta.unknownFields.sort()).toEqual([
      "fooBar",
      "participants.0.id",
      "synthesis.temperature",
    ]);
    const missingFieldsResponse = await createDiscussion({ name: "", ai_provider_id: null });
    expect(missingFieldsResponse.body.error.meta.missingFields).toEqual(["name", "aiProviderId"]);
  });

  it.each([
    [{ max_rounds: 0 }, "INVALID_DISCUSSION_CONFIG"],
    [{ max_rounds: 4 }, "INVALID_DISCUSSION_CONFIG"],
    [{ max_rounds: 1.5 }, "INVALID_DISCUSSION_CONFIG"],
    [{ participants: [] }, "INVALID_DISCUSSION_CONFIG"],
    [{ participants: Array(6).fill({}) }, "INVALID_DISCUSSION_CONFIG"],
    [{ participants: [{ effort: "max" }] }, "INVALID_DISCUSSION_CONFIG"],
    [{ synthesis: { effort: "max" } }, "INVALID_DISCUSSION_CONFIG"],
    [{ participants: [{}, {}], blind_review: true }, "INVALID_DISCUSSION_CONFIG"],
    [{ ai_provider_id: "aip_none" }, "AI_PROVIDER_NOT_FOUND"],
    [{ synthesis: { ai_provider_id: "aip_none" } }, "AI_PROVIDER_NOT_FOUND"],
    [{ participants: [{ actor_id: "actor_none" }] }, "ACTOR_NOT_FOUND"],
    [{ max_rounds: "2" }, "VALIDATION_FAILED"],
    [{ participants: null }, "VALIDATION_FAILED"],
    [{ participants: [{ temperature: "hot" }] }, "VALIDATION_FAILED"],
    [{ name: "n".repeat(256) }, "VALIDATION_FAILED"],
    [{ synthesis: { prompt: "{topic}".repeat(17) } }, "VALIDATION_FAILED"],
    [{ project_id: undefined }, "VALIDATION_FAILED"],
  ])("rejects %j and stores nothing", async (fields, code) => {
    const { total } = await owner.requestOk("GET /api/v1/discussions");
    expect(getStatusAndErrorCode(await createDiscussion(fields))).toEqual([400, code]);
    expect((await owner.requestOk("GET /api/v1/discussions")).total).toBe(total);
  });

  it("replaces lists and objects on update, and clears with null", async () => {
    const fields = {
      description: "d",
      max_rounds: 3,
      tags: { a: "1" },
      synthesis: {},
      participants: buildParticipants("A"),
    };
    const { body: originalDiscussion } = await createDiscussion(fields);
    const path = `/api/v1/discussions/${originalDiscussion.id}`;
    expect(await owner.requestOk(`PATCH ${path}`, {})).toEqual(originalDiscussion);
    const clearedFields = {
      description: null,
      max_rounds: null,
      tags: null,
      synthesis: null,
      participants: buildParticipants("A"),
    };
    const updatedDiscussion = await owner.requestOk(`PATCH ${path}`, clearedFields);
    expect(updatedDiscussion).toMatchObject({ description: null, max_rounds: 3, synthesis: null });
    expect(updatedDiscussion.tags).toEqual({});
    expect(updatedDiscussion.participants[0].id).not.toBe(originalDiscussion.participants[0].id);
    expect((await owner.request(`PATCH ${path}`, { project_id: baseFields.project_id })).status).toBe(400);
  });

  it("paginates newest first and rejects an invalid limit", async () => {
    const projectId = (await owner.requestOk("POST /api/v1/projects", { name: "Paged" })).id;
    for (const name of ["a", "b", "c"]) await createDiscussion({ project_id: projectId, name });
    const page = await owner.requestOk("GET /api/v1/discussions", { projectId, limit: 2, offset: 1 });
    expect(page).toMatchObject({ data: [{ name: "b" }, { name: "a" }], total: 3, limit: 2, offset: 1 });
    expect((await owner.requestOk("GET /api/v1/discussions?limit=0")).data).toEqual([]);
    for (const limit of ["abc", "-1"])
      expect((await owner.request("GET /api/v1/discussions", { limit })).status).toBe(400);
  });
});

describe("permissions", () => {
  it("restricts a Project-scoped token to its Project", async () => {
    const { owner, panel, baseFields, project, startPanelRun } = await createTeamWithPanel(repeatingReplies);
    const finishedRun = await startPanelRun();
    const otherProject = await owner.requestOk("POST /api/v1/projects", { name: "Other" });
    const projectClient = await owner.createScopedClient({ scopes: ["assign:write"], project_ids: [otherProject.id] });
    const scopedDiscussion = await projectClient.requestOk("POST /api/v1/discussions", {
      ...baseFields,
      project_id: undefined,
    });
    expect(scopedDiscussion.project_id).toBe(otherProject.id);
    expect((await projectClient.requestOk("GET /api/v1/discussions")).data).toMatchObject([
      { id: scopedDiscussion.id },
    ]);
    expect(await projectClient.requestOk("GET /api/v1/projects")).toMatchObject([{ id: otherProject.id }]);
    for (const collection of ["conversations", "documents", "traces", "actors"]) {
      expect(await projectClient.requestOk(`GET /api/v1/${collection}`)).toMatchObject({ data: [], total: 0 });
    }
    for (const [route, body] of [
      ["POST /api/v1/discussions", baseFields],
      ["POST /api/v1/discussions", { ...baseFields, project_id: "proj_none" }],
      ["POST /api/v1/projects", { name: "Escape" }],
      [`GET /api/v1/discussions?project_id=${project.id}`],
      [`GET /api/v1/discussions/${panel.id}`],
      [`GET ${buildRunPath(finishedRun)}`],
      [`GET /api/v1/conversations/${finishedRun.conversation_id}/messages`],
      [`GET /api/v1/traces/${finishedRun.trace_id}`],
    ]) {
      expect(getStatusAndErrorCode(await projectClient.request(route, body)), route).toEqual([403, "FORBIDDEN"]);
    }
  });

  it("honours action strings, also for a run started through a tool", async () => {
    const { owner, panel, project, runsPath } = await createTeamWithPanel(repeatingReplies);
    const tool = await owner.requestOk("POST /api/v1/tools", {
      project_id: project.id,
      name: "ask",
      type: "discussion",
      discussion_id: panel.id,
    });
    const createClientWithActions = (...actions) => owner.createScopedClient({ scopes: ["assign:write"], actions });
    const reader = await createClientWithActions("discussions:GetDiscussion", "tools:CallTool");
    await reader.requestOk(`GET /api/v1/discussions/${panel.id}`);
    expect((await reader.request(`POST ${runsPath}`, { topic: "t" })).status).toBe(403);
    expect((await reader.request(`POST /api/v1/tools/${tool.id}/call`, { input: { topic: "t" } })).status).toBe(403);
    const runner = await createClientWithActions("discussions:*");
    expect((await runner.requestOk(`POST ${runsPath}`, { topic: "t" })).status).toBe("completed");
    expect((await runner.request("GET /api/v1/actors")).status).toBe(403);
  });

  it("lets a viewer read a run but not start, cancel or retry one", async () => {
    const { owner, runsPath, startPanelRun } = await createTeamWithPanel(repeatingReplies);
    const path = buildRunPath(await startPanelRun());
    const viewer = await owner.invite("viewer");
    await viewer.requestOk(`GET ${path}`);
    expect((await viewer.request(`POST ${runsPath}`, { topic: "t" })).status).toBe(403);
    for (const action of ["cancel", "retry"])
      expect((await viewer.request(`POST ${path}/${action}`, {})).status).toBe(403);
    expect(getStatusAndErrorCode(await (await createTeam()).request(`GET ${path}`))).toEqual([
      404,
      "RESOURCE_NOT_FOUND",
    ]);
  });
});

describe("dependent records", () => {
  it("block deletion of a provider, an actor and a Project", async () => {
    const { owner, model, project, startPanelRun } = await createTeamWithPanel(repeatingReplies);
    const finishedRun = await startPanelRun();
    const [actor] = await owner.requestOk(`GET /api/v1/conversations/${finishedRun.conversation_id}/actors`);
    const tryDelete = async (path) => getStatusAndErrorCode(await owner.request(`DELETE /api/v1/${path}`));
    expect(await tryDelete(`ai-providers/${model.providerId}`)).toEqual([409, "AI_PROVIDER_HAS_DEPENDENTS"]);
    expect(await tryDelete(`actors/${actor.id}`)).toEqual([409, "ACTOR_HAS_MESSAGES"]);
    expect(await tryDelete(`projects/${project.id}`)).toEqual([409, "PROJECT_HAS_DEPENDENTS"]);
    await owner.requestOk(`DELETE /api/v1/conversations/${finishedRun.conversation_id}`);
    await owner.requestOk(`DELETE /api/v1/actors/${actor.id}`);
    await owner.requestOk(`DELETE /api/v1/projects/${project.id}?force=true`);
    expect((await owner.request(`GET ${buildRunPath(finishedRun)}`)).status).toBe(404);
    for (const collection of ["discussions", "documents", "traces", "actors"]) {
      expect((await owner.requestOk(`GET /api/v1/${collection}`)).total).toBe(0);
    }
  });

  it("creating an actor with an existing external id returns 200 and that actor", async () => {
    const { owner, project } = await createTeamWithPanel();
    const body = { project_id: project.id, name: "Eve", external_id: "e-1" };
    const firstResponse = await owner.request("POST /api/v1/actors", body);
    const secondResponse = await owner.request("POST /api/v1/actors", { ...body, name: "Other" });
    expect([firstResponse.status, secondResponse.status]).toEqual([201, 200]);
    expect(secondResponse.body).toEqual(firstResponse.body);
    await owner.requestOk(`PATCH /api/v1/actors/${firstResponse.body.id}`, { name: "Eva", tags: { a: "b" } });
    expect((await owner.requestOk("GET /api/v1/actors?external_id=e-1")).data).toMatchObject([
      { name: "Eva", tags: { a: "b" } },
    ]);
  });
});
