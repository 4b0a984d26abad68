import { expect, test } from "vitest";
import { createProviderError, createStreamError } from "../../../shared/server/models/errors.ts";

test.each([
  [
    429,
    '{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}',
    "model_quota_exhausted",
  ],
  [400, "You have reached your specified workspace API usage limits.", "model_quota_exhausted"],
  [400, "This model's maximum prompt length is 131072", "model_context_exceeded"],
  [400, "gpt-x is not a valid model ID", "model_not_found"],
  [400, "Incorrect API key provided", "model_unauthorized"],
])("status %i with %j is %s", (status, body, expected) => {
  expect(createProviderError(status, body).code).toBe(expected);
});

test.each([
  '{"type":"error","error":{"type":"not_found_error","message":"model: claude-x"}}',
  '{"error":{"message":"The model `gpt-x` does not exist","code":"model_not_found"}}',
  '{"error":{"code":"DeploymentNotFound"}}',
  '{"error":{"message":"models/gemini-x is not found for API version v1beta"}}',
  `{"error":"model 'qwen' not found"}`,
])("a 404 with %s is an unknown model", (body) => {
  expect(createProviderError(404, body).message).toMatch(/Check the model's name/);
});

test.each([
  "",
  "404 page not found",
  "<html>The requested URL /models/gemini was not found</html>",
  '{"detail":"Not Found"}',
  '{"error":{"code":"404","message":"Resource not found"}}',
  '{"error":{"message":"Invalid URL (POST /models/chat/completions)"}}',
])("a 404 with %j is a wrong URL", (body) => {
  expect(createProviderError(404, body).message).toMatch(/Check the provider's address/);
});

test("a 404 that identifies neither names both causes", () => {
  expect(createProviderError(404, "{}").message).toMatch(/model, or the address/);
});

test("Gemini's retry delay is read from the body", () => {
  expect(createProviderError(429, '{"details":[{"retryDelay": "37s"}]}').retryAfterMs).toBe(37_000);
});

test.each([
  [{ type: "too_many_requests", code: "too_many_requests" }, "model_rate_limited"],
  [{ code: "invalid_prompt" }, "model_rejected_request"],
  [{ type: "invalid_request_error", code: "tool_use_failed", status_code: 400 }, "model_bad_response"],
])("the stream error %j is %s", (error, expected) => {
  expect(createStreamError(error).code).toBe(expected);
});
