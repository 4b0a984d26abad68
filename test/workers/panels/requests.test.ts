import { describe, expect, it } from "vitest";
import { buildParticipants, buildPersona, buildRunPath, getTurnStates } from "../../support/panels.ts";
import { abortRunObject, createTeamWithPanel } from "../support/panels.ts";

const buildReplies = (name, ...replies) =>
  replies.map((reply) => ({ when: buildPersona(name), ...(typeof reply === "string" ? { text: reply } : reply) }));

const listParticipantRequests = async (model, name) =>
  (await model.getRequests()).filter((request) => JSON.stringify(request).includes(buildPersona(name)));

/** Omits cache breakpoints, which move to the last message and are not part of the cached prefix. */
const serializeRequest = (request) =>
  JSON.stringify(request, (key, value) => (key === "cache_control" ? undefined : value));

/** Expects `request` to equal `previousRequest` byte for byte, plus one assistant and one user message. */
function expectExtension(request, previousRequest) {
  const messagesKey = ["messages", "input", "contents"].find((key) => key in request);
  const prefix = { ...request, [messagesKey]: request[messagesKey].slice(0, -2) };
  expect(serializeRequest(prefix)).toBe(serializeRequest(previousRequest));
}

describe("a participant's request extends its request of the round before", () => {
  it.each([
    ["sequential", "custom"],
    ["parallel", "custom"],
    ["sequential", "anthropic"],
    ["parallel", "openai"],
    ["parallel", "google"],
  ])("in %s mode on %s", async (mode, provider) => {
    const { model, startPanelRun } = await createTeamWithPanel(
      [...buildReplies("Ann", "a1", "a2", "a3"), ...buildReplies("Bob", "b1", "b2", "b3"), "Outcome"],
      { mode, max_rounds: 3 },
      { provider },
    );
    expect(await startPanelRun()).toMatchObject({ outcome: "Outcome", degraded: false });
    for (const name of ["Ann", "Bob"]) {
      const [first, second, third] = await listParticipantRequests(model, name);
      expectExtension(second, first);
      expectExtension(third, second);
    }
  });

  it.each(["sequential", "parallel"])("after a restart in %s mode", async (mode) => {
    const { owner, model, startPanelRun } = await createTeamWithPanel(
      [
        ...buildReplies("Ann", "a1", { text: "Interrupted", holdAfter: 0 }, "a2"),
        ...buildReplies("Bob", { text: "b", repeat: true }),
        "Outcome",
      ],
      { mode, max_rounds: 2 },
    );
    const run = await startPanelRun({ background: true });
    await model.waitUntilHeld();
    await abortRunObject(owner, run);
    await expect.poll(async () => (await owner.requestOk(`GET ${buildRunPath(run)}`)).outcome).toBe("Outcome");
    const [first, interrupted, resumed] = await listParticipantRequests(model, "Ann");
    expectExtension(resumed, first);
    expect(resumed).toEqual(interrupted);
  });

  it("after a retry, which appends an earlier turn that had failed", async () => {
    const { owner, model, startPanelRun } = await createTeamWithPanel(
      [
        ...buildReplies("Ann", "a1", "a2", { status: 400 }, "a3"),
        ...buildReplies("Bob", { status: 400 }, "b2", "b3", "b1"),
        { text: "Outcome", repeat: true },
      ],
      { max_rounds: 3 },
    );
    const run = await owner.requestOk(`POST ${buildRunPath(await startPanelRun())}/retry`, {});
    expect(run.degraded).toBe(false);
    const [, second, , retried] = await listParticipantRequests(model, "Ann");
    expectExtension(retried, second);
    expect(retried.messages.at(-1).content).toContain("Bob: b1\nBob: b2\n");
  });

  it("or its last answered request, if the round before failed", async () => {
    const { model, startPanelRun } = await createTeamWithPanel(
      [...buildReplies("Ann", "a1", { status: 400 }, "a3"), ...buildReplies("Bob", "b1", "b2", "b3"), "Outcome"],
      { max_rounds: 3 },
    );
    await startPanelRun();
    const [first, , third] = await listParticipantRequests(model, "Ann");
    expectExtension(third, first);
    expect(third.messages.at(-1).content).toContain("Bob: b1\nBob: b2\n");
  });
});

it("uses one cache key for each participant of a run, and none for the synthesis", async () => {
  const { model, startPanelRun } = await createTeamWithPanel(
    [{ text: "Said", repeat: true }],
    { max_rounds: 2 },
    { provider: "openai" },
  );
  await startPanelRun();
  const cacheKeys = (await model.getRequests()).map((request) => request.prompt_cache_key);
  const [annKey, bobKey] = cacheKeys;
  expect(annKey).not.toBe(bobKey);
  expect(cacheKeys).toEqual([annKey, bobKey, annKey, bobKey, undefined]);
});

it("leaves room for a model that reasons by default", async () => {
  const { model, startPanelRun } = await createTeamWithPanel(
    ["a1"],
    { participants: buildParticipants("Ann") },
    { provider: "google" },
  );
  expect(getTurnStates(await startPanelRun())).toEqual(["completed"]);
  expect((await model.getRequests())[0].generationConfig.maxOutputTokens).toBeGreaterThanOrEqual(32_768);
});

it("fits the transcript to the context window that the provider reports", async () => {
  const routes = { "GET /v1/models": { data: [{ id: "scripted", max_model_len: 4096 }] } };
  const { startPanelRun } = await createTeamWithPanel(
    [{ text: "word ".repeat(1500), repeat: true }],
    { max_rounds: 3 },
    {},
    { routes, contextTokens: 4096 },
  );
  expect(getTurnStates(await startPanelRun())).toEqual(Array(7).fill("completed"));
});

it("does not repeat a default temperature that the model rejects", async () => {
  const { model, startPanelRun } = await createTeamWithPanel(
    [{ text: "Said", repeat: true }],
    { max_rounds: 2 },
    { provider: "anthropic", default_model: "claude-sonnet-5-6" },
  );
  for (const run of [await startPanelRun(), await startPanelRun()]) expect(run.degraded).toBe(false);
  expect((await model.getRejections()).length).toBeLessThanOrEqual(1);
});

it("reads each participant's previous request from the prompt cache, and reports it in the run and in usage", async () => {
  const { owner, startPanelRun } = await createTeamWithPanel(
    [{ text: "Said", repeat: true }],
    { max_rounds: 3 },
    { provider: "anthropic" },
    { computesUsage: true },
  );
  const run = await startPanelRun({ topic: "Kafka? ".repeat(2000) });
  const usages = run.turns.map((turn) => turn.usage);
  expect(usages.slice(2, 6).map((usage) => usage.cached_input_tokens)).toEqual(
    usages.slice(0, 4).map((usage) => usage.input_tokens),
  );
  for (const field of ["cached_input_tokens", "cache_write_tokens"])
    expect(run.usage[field]).toBe(usages.reduce((sum, usage) => sum + usage[field], 0));
  expect((await owner.requestOk("GET W/usage")).items).toMatchObject([{ source: "panel", ...run.usage }]);
});
