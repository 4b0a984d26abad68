import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { listIndexedRuns } from "../../../shared/server/directory/panels/runs.ts";
import { createModelScript } from "../../support/model.ts";
import { buildParticipants, buildPersona, buildRunPath, getTurnStates } from "../../support/panels.ts";
import { createTeamWithPanel } from "../support/panels.ts";

const badRequestReply = { status: 400 };

describe("deliberation", () => {
  it("gives every participant the transcript so far, then synthesises it", async () => {
    const { owner, model, runsPath, getPrompts } = await createTeamWithPanel(["a1", "b1", "a2", "b2", "Outcome"], {
      max_rounds: 2,
    });
    const { status, body: run } = await owner.request(`POST ${runsPath}`, { topic: "Kafka?" });
    expect(status).toBe(201);
    expect(run).toMatchObject({
      status: "completed",
      outcome: "Outcome",
      outcome_source: "synthesis",
      degraded: false,
    });
    expect(run).toMatchObject({ started_by: { username: owner.name }, usage: { input_tokens: 50, output_tokens: 25 } });
    const sentPrompts = await getPrompts();
    expect(sentPrompts[1]).toBe(
      `${buildPersona("Bob")}\n\nTopic:\nKafka?\n\nDiscussion so far:\nAnn: a1\n\nGive your view.`,
    );
    expect((await model.getRequests())[3].messages).toEqual([
      { role: "user", content: sentPrompts[1] },
      { role: "assistant", content: "b1" },
      { role: "user", content: "New in the discussion:\nAnn: a2\n\nGive your view." },
    ]);
    expect(sentPrompts[4]).toMatch(/Kafka\?.*Ann: a1\nBob: b1\nAnn: a2\nBob: b2$/s);
    for (const request of await model.getRequests()) {
      expect(request).toMatchObject({ temperature: 0 });
      expect(request.messages[0].role).toBe("user");
      expect(request.tools).toBeUndefined();
    }
    expect(await owner.requestOk(`GET ${buildRunPath(run)}`)).toEqual(run);
  });

  it.each([
    [{ participants: buildParticipants("Ann") }, 1, "single_turn"],
    [{ participants: undefined }, 1, "single_turn"],
    [{ participants: buildParticipants("Ann"), synthesis: {} }, 2, "synthesis"],
    [{ participants: buildParticipants("Ann"), max_rounds: 2 }, 3, "synthesis"],
  ])("with %j makes %i calls", async (fields, callCount, source) => {
    const { startPanelRun, getPrompts } = await createTeamWithPanel(["1", "2", "3"], fields);
    expect(await startPanelRun()).toMatchObject({ outcome: `${callCount}`, outcome_source: source });
    expect(await getPrompts()).toHaveLength(callCount);
  });

  it("substitutes placeholders in a custom synthesis prompt in one pass, and appends nothing", async () => {
    const synthesis = {
      prompt: "{topic}|{steps.deliberation}|{steps.deliberation.last}|{transcript}{steps.x}|{other}",
    };
    const { startPanelRun, getPrompts } = await createTeamWithPanel(["one $& {topic}", "two", "x"], {
      participants: [{}],
      max_rounds: 2,
      synthesis,
    });
    await startPanelRun({ topic: "{steps.deliberation}" });
    expect((await getPrompts())[2]).toBe("{steps.deliberation}|one $& {topic}\ntwo|two||{other}");
  });

  it("takes provider, model, temperature and effort from the participant, then the panel", async () => {
    const { owner, panel, model, startPanelRun } = await createTeamWithPanel(["a", "s"], { model: "panel-model" });
    const otherModel = await createModelScript(["b"]);
    const provider = { name: "OpenAI", provider: "openai", default_model: "unused", base_url: otherModel.baseUrl };
    const { id } = await owner.requestOk("POST /api/v1/ai-providers", provider);
    await owner.requestOk(`PATCH /api/v1/discussions/${panel.id}`, {
      participants: [
        { model: "own", temperature: 0.7 },
        { ai_provider_id: id, effort: "high" },
      ],
      synthesis: { model: "judge" },
    });
    expect((await startPanelRun()).turns.map((turn) => turn.name)).toEqual([
      "Participant 1",
      "Participant 2",
      "synthesis",
    ]);
    expect(await model.getRequests()).toMatchObject([
      { model: "own", temperature: 0.7 },
      { model: "judge", temperature: 0 },
    ]);
    expect(await otherModel.getRequests()).toMatchObject([{ model: "panel-model", reasoning: { effort: "high" } }]);
  });

  it("runs a parallel round's participants concurrently, with only previous rounds as context", async () => {
    const buildParticipantReply = (name, text) => ({
      when: buildPersona(name),
      text,
      holdAfter: text.endsWith("1") ? 0 : undefined,
    });
    const replies = [
      buildParticipantReply("Ann", "a1"),
      buildParticipantReply("Bob", "b1"),
      buildParticipantReply("Ann", "a2"),
      buildParticipantReply("Bob", "b2"),
      "Outcome",
    ];
    const { model, startPanelRun, getPrompts } = await createTeamWithPanel(replies, {
      mode: "parallel",
      max_rounds: 2,
    });
    const pendingRun = startPanelRun();
    await model.waitUntilHeld(2);
    await model.release();
    expect((await pendingRun).outcome).toBe("Outcome");
    expect((await getPrompts()).slice(2, 4).sort()).toEqual([
      "New in the discussion:\nAnn: a1\n\nGive your view.",
      "New in the discussion:\nBob: b1\n\nGive your view.",
    ]);
  });

  it("anonymises answers for blind review and tallies the ranking in code", async () => {
    const replies = [
      "Ann says red",
      "green",
      "blue",
      "So. **Ranking:** B > A",
      "RANKING: A, B",
      "They are all good",
      "Outcome",
    ];
    const { startPanelRun, getPrompts } = await createTeamWithPanel(replies, {
      participants: buildParticipants("Ann", "Bob", "Cyd"),
      blind_review: true,
    });
    const finishedRun = await startPanelRun();
    const sentPrompts = await getPrompts();
    expect(sentPrompts[3]).toContain("Answer A:\ngreen\n\nAnswer B:\nblue\n\nCompare");
    expect(sentPrompts[4]).toContain("Answer A:\nblue\n\nAnswer B:\n[a participant] says red\n\nCompare");
    expect(getTurnStates(finishedRun)[5]).toBe("invalid_ranking");
    expect(finishedRun.review[0]).toEqual({ seat: 2, name: "Cyd", score: 1, ballots: 2 });
    expect(sentPrompts[6]).toContain("Cyd: 1 out of 1");
  });
});

describe("run records", () => {
  it("stores a transcript, an outcome Document and a trace every time", async () => {
    const { owner, project, panel, startPanelRun } = await createTeamWithPanel([{ text: "Said", repeat: true }]);
    const actor = await owner.requestOk("POST /api/v1/actors", { project_id: project.id, name: "Eve" });
    await owner.requestOk(`PATCH /api/v1/discussions/${panel.id}`, {
      participants: [{ actor_id: actor.id }, { name: "Eve" }],
    });
    const actorIds = [];
    for (const finishedRun of [await startPanelRun(), await startPanelRun()]) {
      const path = `/api/v1/conversations/${finishedRun.conversation_id}`;
      expect(await owner.requestOk(`GET ${path}`)).toMatchObject({ name: "Discussion: Review", status: "open" });
      const { data } = await owner.requestOk(`GET ${path}/messages`);
      expect(data).toMatchObject([
        { position: 0, actor_id: actor.id, content: "Said", metadata: { step: "deliberation", round: 0, name: "Eve" } },
        { position: 1, metadata: { name: "Eve (2)" } },
        { position: 2, actor_id: null, metadata: { step: "synthesis", round: 0, name: "synthesis" } },
      ]);
      actorIds.push(data[1].actor_id);
      expect((await owner.requestOk(`GET /api/v1/documents/${data[0].document_id}`)).content).toBe("Said");
      expect(await owner.requestOk(`GET /api/v1/documents/${finishedRun.outcome_document_id}`)).toMatchObject({
        title: "Discussion outcome: Review",
        filename: "outcome.txt",
        path: `/discussions/${panel.id}/runs/${finishedRun.id}/outcome.txt`,
        tags: { source: "discussion" },
        metadata: { discussion_id: panel.id, run_id: finishedRun.id },
        content: "Said",
      });
      expect(await owner.requestOk(`GET /api/v1/traces/${finishedRun.trace_id}`)).toMatchObject({
        step_count: 3,
        run_id: finishedRun.id,
      });
    }
    expect(actorIds[0]).toMatch(/^actor_/);
    expect(actorIds[1]).toBe(actorIds[0]);
    const countConversations = async (actorId) =>
      (await owner.requestOk("GET /api/v1/conversations", { actor_id: actorId })).total;
    expect([await countConversations(actor.id), await countConversations("actor_silent")]).toEqual([2, 0]);
    for (const collection of ["conversations", "documents", "traces", "actors"]) {
      expect(await owner.requestOk(`GET /api/v1/${collection}`), collection).toMatchObject({
        total: 2,
        data: { length: 2 },
      });
    }
    expect((await owner.requestOk("GET W/usage")).items).toMatchObject([
      { source: "panel", calls: 6, input_tokens: 60 },
    ]);
  });

  it("lists runs newest first, and exports one as Markdown", async () => {
    const { owner, runsPath, startPanelRun } = await createTeamWithPanel([{ text: "Said", repeat: true }], {
      name: "A *starred* panel",
    });
    for (const topic of ["one", "two", "three"]) await startPanelRun({ topic });
    const page = await owner.requestOk(`GET ${runsPath}?limit=5&offset=1`);
    expect(page).toMatchObject({ total: 3, data: [{ topic: "two", status: "completed" }, { topic: "one" }] });
    const markdown = await owner.requestOk(`GET ${buildRunPath(page.data[0])}/export`);
    expect(markdown).toMatch(
      /^# A \\\*starred\\\* panel\n.*## Topic\n\ntwo\n\n## Outcome\n\nSaid\n\n## Round 1\n\n### Ann/s,
    );
  });

  it("reads only one page of index rows at any position in 10,000 runs", async () => {
    await env.DIRECTORY.prepare(
      `WITH RECURSIVE run(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM run WHERE n < 10000)
       INSERT INTO run_index (workspace_id, run_id, discussion_id, position, summary) SELECT 'w', n, 'd', n, n FROM run`,
    ).run();
    const queries = [];
    const createRecordingBind =
      (query) =>
      (...values) =>
        queries[queries.push(env.DIRECTORY.prepare(query).bind(...values)) - 1];
    const recordingEnv = { DIRECTORY: { prepare: (query) => ({ bind: createRecordingBind(query) }) } };
    for (const position of [10_000, 3]) {
      const page = await listIndexedRuns(recordingEnv, { workspaceId: "w", discussionId: "d", position }, 3);
      expect(page).toEqual([position, position - 1, position - 2]);
      expect((await queries.at(-1).all()).meta.rows_read).toBeLessThan(10);
    }
  });

  it("rejects a blank topic, and a run without credits", async () => {
    const { owner, runsPath, getPrompts } = await createTeamWithPanel([]);
    for (const body of [undefined, { topic: "" }, { topic: " " }, { topic: 42 }, { topic: "t", extra: 1 }]) {
      expect((await owner.request(`POST ${runsPath}`, body)).status).toBe(400);
    }
    await owner.requestOk("PUT W/billing", { plan: "team", credits: 0 });
    expect((await owner.request(`POST ${runsPath}`, { topic: "t" })).status).toBe(402);
    expect(await getPrompts()).toEqual([]);
  });
});

describe("failures", () => {
  it("drops a failed turn after one retry, without exposing the provider's error text", async () => {
    const { owner, startPanelRun, getPrompts } = await createTeamWithPanel([
      { status: 500 },
      { status: 500 },
      "b1",
      "Outcome",
    ]);
    const finishedRun = await startPanelRun();
    expect(finishedRun).toMatchObject({ status: "completed", outcome: "Outcome", degraded: true });
    expect(getTurnStates(finishedRun)).toEqual(["model_unavailable", "completed", "completed"]);
    expect(JSON.stringify(finishedRun)).not.toContain("own words");
    expect((await getPrompts()).at(-1)).not.toContain("Ann:");
    expect((await owner.requestOk(`GET /api/v1/conversations/${finishedRun.conversation_id}/messages`)).total).toBe(2);
  });

  it.each([badRequestReply, { text: " \n" }])(
    "falls back to the last successful turn when the synthesis is %j",
    async (reply) => {
      const { startPanelRun } = await createTeamWithPanel(["a1", badRequestReply, reply]);
      expect(await startPanelRun()).toMatchObject({
        status: "completed",
        outcome: "a1",
        outcome_source: "last_turn",
        degraded: true,
      });
    },
  );

  it("fails without a synthesis when no participant responds", async () => {
    const { startPanelRun, getPrompts } = await createTeamWithPanel([{ status: 401 }, badRequestReply, "never asked"]);
    const finishedRun = await startPanelRun();
    expect(finishedRun).toMatchObject({
      status: "failed",
      outcome: "",
      conversation_id: null,
      outcome_document_id: null,
    });
    expect(finishedRun.error.code).toBe("model_unauthorized");
    expect(finishedRun.completed_at).not.toBeNull();
    expect(await getPrompts()).toHaveLength(2);
  });

  it("reserves time for the synthesis", async () => {
    const fields = { participants: buildParticipants("Ann", "Bob", "Cyd"), limits: { deliberation_seconds: 2 } };
    const { startPanelRun } = await createTeamWithPanel(["a1", { text: "slow", holdAfter: 0 }, "Outcome"], fields);
    const finishedRun = await startPanelRun();
    expect(getTurnStates(finishedRun)).toEqual(["completed", "turn_timeout", "deliberation_timeout", "completed"]);
    expect(finishedRun.outcome).toBe("Outcome");
  });

  it("stops the participants at the token budget and still synthesises", async () => {
    const costlyReply = { text: "a1", usage: { input: 100, output: 1350 } };
    const { model, startPanelRun } = await createTeamWithPanel([costlyReply, "Outcome"], {
      limits: { tokens: 2000 },
    });
    expect(getTurnStates(await startPanelRun())).toEqual(["completed", "token_budget", "completed"]);
    const [participantMaxTokens, synthesisMaxTokens] = (await model.getRequests()).map(
      (request) => request.max_tokens ?? request.max_completion_tokens,
    );
    expect(participantMaxTokens).toBeLessThan(1500);
    expect(synthesisMaxTokens).toBeLessThan(550);
  });

  it("retries after a rate limit", async () => {
    const rateLimitReply = { status: 429, headers: { "retry-after-ms": "20" } };
    const { startPanelRun, getPrompts } = await createTeamWithPanel(
      [rateLimitReply, rateLimitReply, rateLimitReply, "a1"],
      { participants: buildParticipants("Ann") },
    );
    expect(await startPanelRun()).toMatchObject({ outcome: "a1", degraded: false });
    expect(await getPrompts()).toHaveLength(4);
  });
});

describe("retries", () => {
  it("repeats only the failed turns, with the panel's corrected model, then the synthesis", async () => {
    const { owner, panel, startPanelRun, model } = await createTeamWithPanel([
      badRequestReply,
      "b1",
      "Partial",
      "a1",
      "Whole",
    ]);
    const originalRun = await startPanelRun();
    await owner.requestOk(`PATCH /api/v1/discussions/${panel.id}`, { model: "corrected" });
    const retriedRun = await owner.requestOk(`POST ${buildRunPath(originalRun)}/retry`, {}, { key: "once" });
    expect(retriedRun).toMatchObject({
      outcome: "Whole",
      degraded: false,
      outcome_document_id: originalRun.outcome_document_id,
    });
    expect(await owner.requestOk(`POST ${buildRunPath(originalRun)}/retry`, {}, { key: "once" })).toEqual(retriedRun);
    const requests = await model.getRequests();
    expect(requests).toHaveLength(5);
    expect(requests[3].model).toBe("corrected");
    expect(JSON.stringify(requests[3])).not.toContain("b1");
    expect((await owner.requestOk(`GET /api/v1/documents/${originalRun.outcome_document_id}`)).content).toBe("Whole");
    const { data } = await owner.requestOk(`GET /api/v1/conversations/${originalRun.conversation_id}/messages`);
    expect(data.map((message) => message.content)).toEqual(["a1", "b1", "Whole"]);
    expect((await owner.request(`POST ${buildRunPath(originalRun)}/retry`, {})).status).toBe(409);
  });

  it("is rejected after the panel's participants change", async () => {
    const { owner, panel, startPanelRun } = await createTeamWithPanel([badRequestReply, "b1", "Partial"]);
    const originalRun = await startPanelRun();
    await owner.requestOk(`PATCH /api/v1/discussions/${panel.id}`, { participants: buildParticipants("Ann", "Cyd") });
    expect((await owner.request(`POST ${buildRunPath(originalRun)}/retry`, {})).status).toBe(409);
    expect(await owner.requestOk(`GET ${buildRunPath(originalRun)}`)).toEqual(originalRun);
  });

  it("does not overwrite an edited outcome Document", async () => {
    const { owner, startPanelRun } = await createTeamWithPanel(["a1", "b1", "First", "Second"]);
    const originalRun = await startPanelRun();
    await owner.requestOk(`PATCH W/documents/${originalRun.outcome_document_id}`, { content: "Edited" });
    const retriedRun = await owner.requestOk(`POST ${buildRunPath(originalRun)}/retry`, { only: "synthesis" });
    const getOutcomeContent = async (run) =>
      (await owner.requestOk(`GET /api/v1/documents/${run.outcome_document_id}`)).content;
    expect([await getOutcomeContent(originalRun), await getOutcomeContent(retriedRun)]).toEqual(["Edited", "Second"]);
    await owner.requestOk(`POST W/documents/${originalRun.outcome_document_id}/trash`, {});
    expect(await owner.requestOk("GET /api/v1/documents")).toMatchObject({
      total: 1,
      data: [{ filename: "outcome-2.txt" }],
    });
  });

  it("repeats only the synthesis, and preserves a successful synthesis if the retry fails", async () => {
    const { owner, startPanelRun } = await createTeamWithPanel([
      "a1",
      "b1",
      badRequestReply,
      "Outcome",
      badRequestReply,
    ]);
    const retryRoute = `POST ${buildRunPath(await startPanelRun())}/retry`;
    expect(await owner.requestOk(retryRoute, { only: "synthesis" })).toMatchObject({
      outcome: "Outcome",
      degraded: false,
    });
    expect(await owner.requestOk(retryRoute, { only: "synthesis" })).toMatchObject({
      outcome: "Outcome",
      degraded: true,
    });
  });
});
