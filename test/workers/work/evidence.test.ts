import { createHmac } from "node:crypto";
import { describe, expect, it } from "vitest";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { postWithKey, requestPostWithKey } from "../../support/work.ts";
import { postTurnRequest } from "../support/messages.ts";
import { formatStatusAndCode } from "../support/responses.ts";

async function createEvidenceFixture() {
  const owner = await createTeam({ sampleData: true });
  const member = await owner.invite("member");
  const document = await owner.requestOk("POST W/documents", {
    title: "Notes",
    content: "🎉🎉 We chose 20%. Or so, or so.",
  });
  const buildQuoteSource = (quote, overrides = {}) => ({
    entity_type: "document",
    entity_id: document.id,
    revision: 1,
    field: "content",
    quote,
    ...overrides,
  });
  const taskSource = {
    entity_type: "task",
    entity_id: "ASG-4",
    revision: 1,
    field: "description",
    quote: "a 15% and a 20% discount",
  };
  const collection = await postWithKey(member, "evidence-collections", {
    sources: [buildQuoteSource("We chose 20%."), taskSource],
  });
  const readPassages = async (query = {}) =>
    (await member.requestOk(`GET W/evidence-collections/${collection.id}/hydrate`, query)).items.map(
      (item) => item.passage?.text ?? item.state,
    );
  const excludeSources = (expectedVersion, ...indexes) =>
    requestPostWithKey(member, "evidence-collections/exclusions", {
      id: collection.id,
      expected_version: expectedVersion,
      excluded_ids: indexes.map((index) => collection.sources[index].id),
    });
  return { owner, member, document, collection, buildQuoteSource, readPassages, excludeSources };
}

describe("evidence collections", () => {
  it("stores a quote's offsets in code points, and returns its text only while it is current and visible", async () => {
    const { owner, document, collection, readPassages } = await createEvidenceFixture();
    expect(collection.sources[0]).toMatchObject({ start: 3, end: 16 });
    expect(JSON.stringify(collection)).not.toContain("We chose");
    expect(await readPassages()).toEqual(["We chose 20%.", "a 15% and a 20% discount"]);
    expect(formatStatusAndCode(await owner.request(`GET W/evidence-collections/${collection.id}`))).toBe(
      "404 not_found",
    );
    await owner.requestOk(`PATCH W/documents/${document.id}`, { content: "We chose 15%." });
    await owner.requestOk("PATCH W/projects/ASG", { visibility: "private" });
    expect(await readPassages()).toEqual(["changed", "unavailable"]);
  });

  it("rejects a quote that is missing, ambiguous, from a stale revision or from an unknown field", async () => {
    const { member, buildQuoteSource } = await createEvidenceFixture();
    const sources = [
      buildQuoteSource("We chose 25%"),
      buildQuoteSource("r so"),
      buildQuoteSource("We", { field: "body" }),
      buildQuoteSource("We", { revision: 2 }),
    ];
    const responses = await Promise.all(
      sources.map((source) => requestPostWithKey(member, "evidence-collections", { sources: [source] })),
    );
    expect(responses.map(({ status }) => status)).toEqual([400, 400, 400, 409]);
  });

  it("creates a version for each set of exclusions, preserves the expiry, and is limited to 100 versions", async () => {
    const { member, collection, readPassages, excludeSources } = await createEvidenceFixture();
    expect((await excludeSources(1, 0)).body).toMatchObject({ version: 2, expires_at: collection.expires_at });
    expect(await readPassages()).toEqual(["excluded", "a 15% and a 20% discount"]);
    expect(await readPassages({ version: 1 })).toEqual(["superseded", "superseded"]);
    expect(formatStatusAndCode(await excludeSources(1))).toBe("409 revision_conflict");
    for (let version = 2; version < 100; version++) await excludeSources(version);
    expect(formatStatusAndCode(await excludeSources(100))).toBe("409 limit_reached");
    await member.requestOk(`DELETE W/evidence-collections/${collection.id}`);
    expect((await postWithKey(member, "evidence-collections/gather", { query: "pricing" })).sources).toHaveLength(3);
  });
});

describe("message parts", () => {
  const sendWithParts = (member, parts, key = undefined) =>
    postTurnRequest(member, { content: "Tell me about these", parts }, key);

  it("gives the model only the included passages of the current version", async () => {
    const { owner, member, collection, excludeSources } = await createEvidenceFixture();
    const model = await setUpScriptedModel(owner, ["Noted."]);
    await excludeSources(1, 0);
    const buildCollectionParts = (version) => [{ type: "evidence_collection", id: collection.id, version }];
    expect(formatStatusAndCode(await sendWithParts(member, buildCollectionParts(1)))).toBe("409 revision_conflict");
    expect(formatStatusAndCode(await sendWithParts(owner, buildCollectionParts(2)))).toBe("404 not_found");
    expect(await listMessages(member)).toEqual([]);
    await sendAndWaitForResponse(member, "Tell me about these", { parts: buildCollectionParts(2) });
    const prompt = JSON.stringify(await model.getRequests());
    expect([prompt.includes("a 15% and a 20% discount"), prompt.includes("We chose")]).toEqual([true, false]);
  });

  it("rejects stale search results, but replays a turn that was accepted before they changed", async () => {
    const { owner, member } = await createEvidenceFixture();
    const { result_version: resultVersion } = await member.requestOk("GET W/search", { q: "pricing" });
    expect((await member.requestOk("GET W/search", { q: "pricing", limit: 5 })).result_version).toBeUndefined();
    const parts = [{ type: "search_result", query: "pricing", result_version: resultVersion }];
    expect(formatStatusAndCode(await sendWithParts(owner, parts))).toBe("409 revision_conflict");
    expect((await sendWithParts(member, parts, "first-send")).status).toBe(202);
    await owner.requestOk("POST W/tasks", { project_id: "ASG", title: "More pricing" });
    expect(formatStatusAndCode(await sendWithParts(member, parts))).toBe("409 revision_conflict");
    expect((await sendWithParts(member, parts, "first-send")).body.replayed).toBe(true);
  });

  it("preserves a selection's original result set and version", async () => {
    const owner = await createTeam({ sampleData: true });
    const model = await setUpScriptedModel(owner, ["Noted."]);
    const resultSet = await postWithKey(owner, "task-result-sets", { query: { filter_terms: ["typeface"] } });
    const origin = { result_set_id: resultSet.id, result_set_version: 1 };
    const { id } = await postWithKey(owner, "task-selections", { ...origin, task_ids: [resultSet.targets[0].task_id] });
    await postWithKey(owner, "task-result-sets", { query: {}, refresh_id: resultSet.id, expected_version: 1 });
    const selectionPart = { type: "task_selection", selection_id: id };
    expect(formatStatusAndCode(await sendWithParts(owner, [{ ...selectionPart, result_set_version: 2 }]))).toBe(
      "409 revision_conflict",
    );
    const invalidLocalePart = { type: "turn_preferences", locale: "not a locale" };
    for (const parts of [
      [selectionPart, selectionPart],
      [{ ...selectionPart, extra: 1 }],
      [{ type: "other" }],
      [invalidLocalePart],
    ]) {
      expect(formatStatusAndCode(await sendWithParts(owner, parts))).toBe("400 invalid_request");
    }
    await sendAndWaitForResponse(owner, "Tell me about these", { parts: [selectionPart] });
    expect((await listMessages(owner))[0].parts).toContainEqual({ ...selectionPart, ...origin });
    expect(JSON.stringify(await model.getRequests())).toContain("ASG-8 Choose the typeface");
  });
});

describe("code evidence", () => {
  const [OLD_COMMIT, NEW_COMMIT] = ["a".repeat(40), "b".repeat(40)];

  async function createWebhookFixture() {
    const owner = await createTeam({ sampleData: true });
    await owner.requestOk("POST W/github-webhook");
    const { webhook } = await owner.requestOk("GET W/github-webhook");
    function deliverWebhook(payload, secret = webhook.secret) {
      const body = JSON.stringify({ repository: { full_name: "Acme/Site" }, ...payload });
      const headers = { "X-Hub-Signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
      return owner.anonymous.request(`POST ${webhook.path}`, body, { headers });
    }
    const recordEvidence = (path, commit, fields) =>
      owner.requestOk(`POST W/tasks/ASG-2/${path}`, {
        repository: "acme/site",
        commit,
        summary: "The form",
        ...fields,
      });
    const listEvidenceKinds = async () =>
      (await owner.requestOk("GET W/tasks/ASG-2/evidence")).references.map(({ kind }) => kind);
    await recordEvidence("code-references", OLD_COMMIT, {
      path: "form.ts",
      symbol: "submit",
      line_start: 3,
      line_end: 9,
    });
    return { owner, deliverWebhook, recordEvidence, listEvidenceKinds };
  }

  const buildWorkflowEvent = (headSha, conclusion, minute = 0) => ({
    workflow_run: {
      name: "CI",
      workflow_id: 7,
      event: "push",
      head_sha: headSha,
      conclusion,
      updated_at: `2026-05-01T10:0${minute}:00Z`,
    },
  });

  it("verifies CI only from a signed webhook for that exact commit, and withholds other commits' records", async () => {
    const { owner, deliverWebhook, recordEvidence, listEvidenceKinds } = await createWebhookFixture();
    await recordEvidence("test-reports", OLD_COMMIT, { outcome: "passed" });
    await recordEvidence("test-reports", NEW_COMMIT, { outcome: "passed" });
    expect((await deliverWebhook(buildWorkflowEvent(OLD_COMMIT, "success"), "another secret")).status).toBe(401);
    await deliverWebhook(buildWorkflowEvent(NEW_COMMIT, "success"));
    await deliverWebhook({ ...buildWorkflowEvent(OLD_COMMIT, "success"), repository: { full_name: "acme/fork" } });
    expect(await listEvidenceKinds()).toEqual(["reported_test", "code"]);
    await deliverWebhook(buildWorkflowEvent(OLD_COMMIT, "success"));
    expect(await listEvidenceKinds()).toEqual(["verified_ci", "reported_test", "code"]);
    await recordEvidence("code-references", "c".repeat(40), { path: "form.ts" });
    expect(await owner.requestOk("GET W/tasks/ASG-2/evidence")).toMatchObject({
      references: [{ kind: "code" }],
      withheld: 3,
    });
  });

  it("requires every run to have passed, regardless of delivery order", async () => {
    const { deliverWebhook, listEvidenceKinds } = await createWebhookFixture();
    const timestamp = "2026-05-01T10:00:00Z";
    const buildLintEvent = (conclusion) => ({
      check_run: {
        name: "Lint",
        check_suite: { id: 3 },
        head_sha: OLD_COMMIT,
        conclusion,
        started_at: timestamp,
        completed_at: conclusion && timestamp,
      },
    });
    for (const payload of [
      buildWorkflowEvent(OLD_COMMIT, "success", 5),
      buildWorkflowEvent(OLD_COMMIT, "failure", 1),
      buildLintEvent(null),
    ])
      await deliverWebhook(payload);
    expect(await listEvidenceKinds()).toEqual(["code"]);
    for (const payload of [buildLintEvent("success"), buildLintEvent(null)]) await deliverWebhook(payload);
    expect(await listEvidenceKinds()).toEqual(["verified_ci", "code"]);
    await deliverWebhook(buildWorkflowEvent(OLD_COMMIT, "failure", 9));
    expect(await listEvidenceKinds()).toEqual(["code"]);
  });

  it("accepts a ping, and rejects a webhook after it is replaced", async () => {
    const { owner, deliverWebhook } = await createWebhookFixture();
    expect((await deliverWebhook({ zen: "Hello" })).body).toEqual({ recorded: false });
    expect(formatStatusAndCode(await (await owner.invite("member")).request("GET W/github-webhook"))).toBe(
      "403 forbidden",
    );
    await owner.requestOk("POST W/github-webhook");
    expect((await deliverWebhook(buildWorkflowEvent(OLD_COMMIT, "success"))).status).toBe(401);
  });
});
