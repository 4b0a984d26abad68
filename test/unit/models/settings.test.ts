import { expect, test } from "vitest";
import { getDeploymentModelConfig, resolveProviderBaseUrl } from "../../../shared/server/models/config.ts";
import { requireAllowedUrl } from "../../../shared/server/platform/outbound-urls.ts";

test.each([
  "http://models.example.com/v1",
  "https://localhost/v1",
  "https://LOCALHOST./v1",
  "https://ollama/v1",
  "https://models.internal/v1",
  "https://127.1/v1",
  "https://0x7f000001/v1",
  "https://0.0.0.0/v1",
  "https://10.1.2.3/v1",
  "https://100.64.0.1/v1",
  "https://169.254.1.1/v1",
  "https://[::1]/v1",
  "https://[fd00::1]/v1",
  "https://[::ffff:192.168.0.1]/v1",
])("only the operator may enter %s", (url) => {
  expect(() => requireAllowedUrl(url, {})).toThrow(/Only the operator/);
  expect(requireAllowedUrl(url, { operator: true })).toBeInstanceOf(URL);
});

test("anyone may enter a public HTTPS URL, and other schemes and embedded passwords are rejected", () => {
  expect(requireAllowedUrl("https://models.example.com:8443/v1", {}).port).toBe("8443");
  for (const url of ["models.example.com", "file:///models", "https://me:pw@models.example.com"]) {
    expect(() => requireAllowedUrl(url, { operator: true })).toThrow(/must/);
  }
});

test("the deployment's model follows its settings, and is Workers AI where nothing else is set", () => {
  const AI = {};
  expect(getDeploymentModelConfig({})).toBeNull();
  expect(getDeploymentModelConfig({ AI, MODEL_PROVIDER: "none" })).toBeNull();
  expect(getDeploymentModelConfig({ AI })).toMatchObject({
    provider: "workers-ai",
    model: expect.stringMatching(/^@cf\//),
  });
  const settings = { MODEL_BASE_URL: "https://m.example/v1/", MODEL_NAME: "m", MODEL_CONTEXT_TOKENS: "9000" };
  const config = getDeploymentModelConfig({ AI, ...settings, MODEL_API_KEY: "KEY" });
  expect(config).toMatchObject({ provider: "custom", baseUrl: "https://m.example/v1", contextTokens: 9000 });
  expect(JSON.stringify(config)).not.toContain("KEY");
  expect(() => getDeploymentModelConfig({ MODEL_PROVIDER: "antropic" })).toThrow(/MODEL_PROVIDER/);
});

test("derives the base URL from a provider's config", () => {
  expect(resolveProviderBaseUrl({ kind: "azure", config: { resource_name: "acme" } })).toBe(
    "https://acme.openai.azure.com/openai/v1",
  );
  expect(resolveProviderBaseUrl({ kind: "bedrock" })).toBe("https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1");
  expect(resolveProviderBaseUrl({ kind: "ollama", baseUrl: "https://m.example/v1/" })).toBe("https://m.example");
});
