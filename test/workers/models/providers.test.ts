import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";

const API_KEY = "a-very-private-key";
const hostedProvider = {
  name: "Hosted",
  provider: "custom",
  default_model: "m",
  base_url: "https://models.example/v1",
};

describe("secrets", () => {
  test("an API key is sent to the provider, and is neither returned nor stored in plaintext", async () => {
    const owner = await createTeam();
    const secret = await owner.requestOk("POST /api/v1/secrets", { name: "Key", value: "old" }, { key: "once" });
    const updatedSecret = await owner.requestOk(
      "PATCH /api/v1/secrets/{id}",
      { id: secret.id, value: API_KEY },
      { key: "twice" },
    );
    const model = await setUpScriptedModel(owner, ["OK"], { secret_id: secret.id });
    const connectionCheck = await owner.requestOk("POST W/provider-checks/connection", {
      ai_provider_id: model.providerId,
    });
    expect((await model.getRequestDetails())[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
    expect(updatedSecret).toMatchObject({ id: expect.stringMatching(/^sec_/), name: "Key", has_value: true });

    const storedRows = await runInDurableObject(env.WORKSPACE.getByName(owner.workspaceId), (_, { storage }) =>
      ["secrets", "ai_providers", "keyed_results"].map((table) => storage.sql.exec(`SELECT * FROM ${table}`).toArray()),
    );
    const lists = await Promise.all(["secrets", "ai-providers"].map((path) => owner.requestOk(`GET /api/v1/${path}`)));
    expect(JSON.stringify([updatedSecret, connectionCheck, lists, storedRows])).not.toContain(API_KEY);
  });

  test("a secret in use is deleted only with force, which also deletes its providers and their Agents", async () => {
    const owner = await createTeam();
    const { id } = await owner.requestOk("POST /api/v1/secrets", { name: "Key", value: API_KEY });
    const provider = await owner.requestOk("POST /api/v1/ai-providers", { ...hostedProvider, secret_id: id });
    await owner.requestOk("POST /api/v1/agents", { ai_provider_id: provider.id });
    const conflictResponse = await owner.request(`DELETE /api/v1/secrets/${id}`);
    expect(conflictResponse.body.error).toMatchObject({ code: "SECRET_HAS_DEPENDENTS", meta: { dependentCount: 1 } });
    expect(getStatusAndErrorCode(await owner.request(`DELETE /api/v1/ai-providers/${provider.id}`))).toEqual([
      409,
      "AI_PROVIDER_HAS_DEPENDENTS",
    ]);
    await owner.requestOk(`DELETE /api/v1/secrets/${id}?force=true`);
    for (const path of ["secrets", "ai-providers", "agents"])
      expect(await owner.requestOk(`GET /api/v1/${path}`)).toEqual([]);
  });

  test("a provider's inline API key is deleted when it is replaced or the provider is deleted", async () => {
    const owner = await createTeam();
    const { id } = await owner.requestOk("POST /api/v1/ai-providers", { ...hostedProvider, api_key: "first" });
    const { secret_id: secretId } = await owner.requestOk("PATCH /api/v1/ai-providers/{id}", { id, api_key: "second" });
    expect(await owner.requestOk("GET /api/v1/secrets")).toMatchObject([{ id: secretId }]);
    await owner.requestOk(`DELETE /api/v1/ai-providers/${id}`);
    expect(await owner.requestOk("GET /api/v1/secrets")).toEqual([]);
  });
});

describe("providers", () => {
  test("members may list them, only admins change them, and other Workspaces see nothing", async () => {
    const [owner, otherTeam] = [await createTeam(), await createTeam()];
    const member = await owner.invite("member");
    const { id } = await owner.requestOk("POST /api/v1/ai-providers", hostedProvider);
    expect(await member.requestOk("GET /api/v1/ai-providers")).toMatchObject([{ id, ...hostedProvider }]);
    expect((await member.request("POST /api/v1/ai-providers", hostedProvider)).status).toBe(403);
    expect((await member.request("GET /api/v1/secrets")).status).toBe(403);
    expect((await member.request("PUT W/default-model", { ai_provider_id: id })).status).toBe(403);
    expect((await member.request("POST W/provider-checks/models", { ai_provider_id: id })).status).toBe(403);
    expect((await otherTeam.request(`GET /api/v1/ai-providers/${id}`)).status).toBe(404);
  });

  test("only the operator may set, test or change a private URL", async () => {
    const owner = await createTeam();
    const admin = await owner.invite("admin");
    const model = await setUpScriptedModel(owner);
    const localProvider = { provider: "custom", default_model: "m", base_url: model.baseUrl };
    const path = `/api/v1/ai-providers/${model.providerId}`;
    const responses = [
      await admin.request("POST /api/v1/ai-providers", { ...localProvider, name: "Local" }),
      await admin.request("POST /api/v1/ai-providers", {
        name: "Default address",
        provider: "ollama",
        default_model: "m",
      }),
      await admin.request("POST W/provider-checks/connection", localProvider),
      await admin.request("POST W/provider-checks/models", localProvider),
      await admin.request(`PATCH ${path}`, { base_url: `${model.baseUrl}/other` }),
    ];
    for (const { status, body } of responses) {
      expect([status, body.error.message]).toEqual([403, expect.stringContaining("Only the operator")]);
    }
    expect(await model.getRequests()).toEqual([]);
    expect(await admin.requestOk(`PATCH ${path}`, { name: "Renamed" })).toMatchObject({ base_url: model.baseUrl });
  });

  test.each([
    [{ provider: "mystery" }, /provider/],
    [{ base_url: null }, /base_url: Required/],
    [{ base_url: "https://models.example/v1?key=1" }, /no query/],
    [{ secret_id: "sec_none" }, /secret_id/],
    [{ config: { context_tokens: "many" } }, /config.context_tokens/],
  ])("%j is rejected with the field name, and nothing is stored", async (fields, message) => {
    const owner = await createTeam();
    const { status, body } = await owner.request("POST /api/v1/ai-providers", { ...hostedProvider, ...fields });
    expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
    expect(await owner.requestOk("GET /api/v1/ai-providers")).toEqual([]);
  });

  test("the default model follows the Workspace's setting, and is cleared when its provider is deleted", async () => {
    const owner = await createTeam();
    expect(await owner.requestOk("GET W/default-model")).toMatchObject({ source: "none", model: null });
    const { id } = await owner.requestOk("POST /api/v1/ai-providers", hostedProvider);
    const defaultModel = await owner.requestOk("PUT W/default-model", { ai_provider_id: id, model: "larger" });
    expect(defaultModel).toMatchObject({ source: "workspace", ai_provider_id: id, model: "larger" });
    await owner.requestOk(`DELETE /api/v1/ai-providers/${id}`);
    expect((await owner.requestOk("GET W/default-model")).source).toBe("none");
  });
});
