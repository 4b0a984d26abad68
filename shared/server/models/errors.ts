import { SECOND } from "../../utilities/time.ts";
import { matchRejectedFeatures, type OptionalRequestFeature, parseOutputTokenCeiling } from "./features.ts";
import { ModelError, type ModelErrorCode } from "./types.ts";

const errorMessages: Record<ModelErrorCode, string> = {
  model_unauthorized: "The model provider refused the API key.",
  model_not_found: "The model provider does not know this model, or the address is wrong.",
  model_rate_limited: "The model provider is limiting requests. Try again shortly.",
  model_quota_exhausted: "The model provider's quota or credit is used up.",
  model_context_exceeded: "The request is too long for this model.",
  model_rejected_request: "The model provider rejected the request.",
  model_unreachable: "The model provider could not be reached.",
  model_unavailable: "The model provider is unavailable. Try again shortly.",
  model_stalled: "The model stopped responding.",
  model_ignored_tool_choice: "The model did not make the required tool call.",
  model_bad_response: "The model provider's answer was cut off or could not be read.",
};

export const createModelError = (code: ModelErrorCode, message = errorMessages[code]) => new ModelError(code, message);

/** For a finish reason that reports a failure. The reply may look complete, but is not. */
export const createFinishReasonError = () =>
  createModelError("model_bad_response", "The model provider ended the answer with an error.");

/** A rejected request that may succeed without one of `features`, or with an output limit of `outputTokenCeiling`. */
export class FeatureRejectedError extends ModelError {
  readonly features: OptionalRequestFeature[];
  readonly outputTokenCeiling: number | undefined;

  constructor({ code, message, status }: ModelError, features: OptionalRequestFeature[], outputTokenCeiling?: number) {
    super(code, message, { status });
    this.features = features;
    this.outputTokenCeiling = outputTokenCeiling;
  }
}

const QUOTA_PATTERN =
  /insufficient_quota|credit balance|daily free allocation|spend(ing)?[_ ]limit|specified (\w+ )?API usage limits|insufficient balance/i;
const CONTEXT_PATTERN =
  /context[ _](length|size|window|limit)|(prompt|input) is too long|input token count|maximum (prompt|model) length/i;
const UNKNOWN_MODEL_PATTERN =
  /model_not_found|DeploymentNotFound|no such model|(unknown|invalid) model\b|not a valid model|model identifier is invalid|model not (exist|found)|model_decommissioned/i;
const UNKNOWN_PATH_PATTERN =
  /^\s*(<|$)|(invalid|unknown.request).url|page not found|cannot (POST|GET)|(such|unknown) route|route.{0,80}not found|"(file |resource )?not found"|^not found/i;
const OPENROUTER_ROUTING_PATTERN = /no endpoints found that (support|can handle)/i;

function classifyProviderError(status: number, responseBody: string): ModelErrorCode {
  if (status === 402 || QUOTA_PATTERN.test(responseBody)) return "model_quota_exhausted";
  if (status === 401 || status === 403 || /API_KEY_INVALID|incorrect API key/i.test(responseBody))
    return "model_unauthorized";
  if (status === 429 || /rate_limit_(error|exceeded)|too_many_requests/.test(responseBody)) return "model_rate_limited";
  // OpenRouter responds with 404 if the model exists but lacks a feature.
  if (OPENROUTER_ROUTING_PATTERN.test(responseBody)) return "model_rejected_request";
  if (status === 404 || status === 410 || UNKNOWN_MODEL_PATTERN.test(responseBody)) return "model_not_found";
  if (status === 413 || CONTEXT_PATTERN.test(responseBody)) return "model_context_exceeded";
  return status >= 500 || status === 408 ? "model_unavailable" : "model_rejected_request";
}

function describeNotFound(responseBody: string): string | undefined {
  if (!UNKNOWN_MODEL_PATTERN.test(responseBody) && UNKNOWN_PATH_PATTERN.test(responseBody))
    return "The address answers, but has no such API. Check the provider's address and type.";
  if (/model|deployment|no endpoints found/i.test(responseBody))
    return "The model provider does not know this model. Check the model's name.";
  return undefined;
}

function describeRejection(responseBody: string): string | undefined {
  if (/\/v1\/responses|reasoning_effort.{0,20}not support .none/.test(responseBody))
    return 'This model needs the Responses API. Choose the provider type "OpenAI" or "Azure OpenAI".';
  if (/content_filter|content_policy|invalid_prompt/.test(responseBody))
    return "The model provider's content filter blocked the request.";
  if (/data retention/i.test(responseBody)) return "This model requires data retention in the provider's account.";
  return undefined;
}

function parseRetryAfterMs(headers: Headers | undefined, responseBody: string): number | undefined {
  // Gemini states the delay in the body.
  const value = headers?.get("Retry-After") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1];
  if (!value) return undefined;
  const waitMs = /^[\d.]+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** `responseBody` only selects the error code and is never exposed, because it can quote the prompt or the API key. */
export function createProviderError(status: number, responseBody: string, headers?: Headers): ModelError {
  const code = classifyProviderError(status, responseBody);
  const specificMessage =
    code === "model_not_found"
      ? describeNotFound(responseBody)
      : code === "model_rejected_request"
        ? describeRejection(responseBody)
        : undefined;
  const retryAfterMs = parseRetryAfterMs(headers, responseBody);
  const error = new ModelError(code, specificMessage ?? errorMessages[code], { status, retryAfterMs });
  // llama.cpp and Ollama report an unsupported feature with status 500.
  if (code !== "model_rejected_request" && code !== "model_context_exceeded" && status !== 500) return error;
  const features = matchRejectedFeatures(responseBody).filter(
    (feature) => code !== "model_context_exceeded" || feature === "image_size",
  );
  const outputTokenCeiling = parseOutputTokenCeiling(responseBody);
  return features.length > 0 || outputTokenCeiling
    ? new FeatureRejectedError(error, features, outputTokenCeiling)
    : error;
}

/** Converts an error that was sent as a stream event, after a 200 status. */
export function createStreamError(error: unknown): ModelError {
  const { code, status_code, type } = Object(error);
  const responseBody = JSON.stringify(error) ?? "";
  // Groq reports a malformed tool call as an invalid request, although a retry can succeed.
  if (code === "tool_use_failed") return createFinishReasonError();
  const status = [code, status_code].map(Number).find((value) => value >= 400 && value < 600);
  const isInvalidRequest = /invalid_|image|policy|content_filter/.test(`${type} ${code}`);
  return createProviderError(status ?? (isInvalidRequest ? 400 : 503), responseBody);
}
