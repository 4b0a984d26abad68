import type { ModelConfig } from "../../../shared/api/models/config.ts";
import { modelLimits } from "../../../shared/api/models/limits.ts";
import { providerPresets } from "../../../shared/api/models/presets.ts";
import type { ProviderProblem } from "../../../shared/api/models/schemas.ts";
import { resolveApiKey } from "../../../shared/server/models/connect.ts";
import { readResponsePrefix } from "../../../shared/server/models/http.ts";
import { listModels } from "../../../shared/server/models/listing.ts";
import { anthropicProtocol } from "../../../shared/server/models/protocols/anthropic.ts";
import { chatCompletionsProtocol } from "../../../shared/server/models/protocols/chat-completions.ts";
import type { ModelError } from "../../../shared/server/models/types.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { fetchWithoutRedirects } from "../../../shared/server/platform/outbound-urls.ts";

const MAX_SUGGESTED_MODELS = 5;
const MAX_PROBE_BODY_CHARS = 8192;

/** Describes `error` without another request to the provider. */
export function describeModelError(error: ModelError, config: ModelConfig): ProviderProblem {
  const { code, status } = error;
  if (code === "model_unreachable") {
    const advice = config.provider === "ollama" ? "Is Ollama running on the server's machine?" : "Check the address.";
    const message = `Colloquy's server could not reach ${providerPresets[config.provider].label}. ${advice}`;
    return { code, field: "base_url", message };
  }
  const field = code === "model_unauthorized" ? "api_key" : null;
  if (field && config.providerId && !config.sealedKey)
    return { code, field, message: "This provider needs an API key." };
  return { code, field, message: status ? `${error.message} (HTTP ${status})` : error.message };
}

/** True for the responses of a server that does not have the requested route. */
const isRouteMissing = ({ code, status }: ModelError) =>
  status === 404 || status === 405 || code === "model_bad_response";

function describeBaseUrlFormat({ provider }: ModelConfig): string {
  if (provider === "ollama") return "It is the server's alone, with no path.";
  return `It usually ends in ${provider === "google" ? "/v1beta" : "/v1"}.`;
}

export function describeListingError(error: ModelError, config: ModelConfig): ProviderProblem {
  if (!isRouteMissing(error)) return describeModelError(error, config);
  const advice = `Type the model's name, or check the address. ${describeBaseUrlFormat(config)}`;
  return { code: error.code, field: null, message: `There is no model list at this address. ${advice}` };
}

function countCommonPrefixChars(firstText: string, secondText: string): number {
  let count = 0;
  while (count < firstText.length && firstText[count] === secondText[count]) count++;
  return count;
}

/** Suggests the `models` whose names, without a vendor prefix, begin most like `config.model`. */
function describeAlternatives({ provider, model }: ModelConfig, models: string[]): string {
  const toBaseName = (name: string) => name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  const getSimilarity = (name: string) => countCommonPrefixChars(toBaseName(name), toBaseName(model));
  const suggestions = models.toSorted((a, b) => getSimilarity(b) - getSimilarity(a)).slice(0, MAX_SUGGESTED_MODELS);
  const suggestionText = suggestions.length > 0 ? ` It has ${suggestions.join(", ")}.` : "";
  return provider === "ollama" ? `${suggestionText} Run: ollama pull ${model}` : suggestionText;
}

function describeUnknownModel(config: ModelConfig, models: string[] = []): ProviderProblem {
  // Azure lists base models, but a request must name a deployment.
  const message =
    config.provider === "azure"
      ? `The resource has no deployment named ${config.model}. Enter a deployment's name as the model.`
      : `The provider has no model named ${config.model}.${describeAlternatives(config, models)}`;
  return { code: "model_not_found", field: "default_model", message };
}

/** Diagnoses `error` from a provider that returned its `models`, which proves that the base URL is right. */
function diagnoseWithModelList(error: ModelError, config: ModelConfig, models: string[]): ProviderProblem {
  const { provider, model } = config;
  const isListed = models.includes(model) || models.includes(`${model}:latest`);
  if (error.code === "model_not_found" && (!isListed || provider === "azure"))
    return describeUnknownModel(config, models);
  if (error.code === "model_not_found") {
    const advice = provider === "openai" ? ' For a server that only imitates OpenAI, choose "OpenAI-compatible".' : "";
    const message = `The provider lists ${model}, but does not serve it through this provider type's API.${advice}`;
    return { code: error.code, field: null, message };
  }
  const problem = describeModelError(error, config);
  if (isListed || provider === "azure" || !error.status) return problem;
  // OpenRouter and LiteLLM answer 400 for an unknown model. An unlisted name can also be a valid alias, so the original
  // error is kept.
  const message = `The provider lists no model named ${model}.${describeAlternatives(config, models)} ${problem.message}`;
  return { ...problem, field: "default_model", message };
}

/** Returns true if the provider's error response refers to the model. The response is never exposed. */
async function isModelNamedInError(env: Env, config: ModelConfig): Promise<boolean> {
  const protocol = config.provider === "anthropic" ? anthropicProtocol : chatCompletionsProtocol;
  const url = new URL(config.baseUrl + protocol.buildPath(config));
  const response = await fetchWithoutRedirects(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...protocol.buildHeaders(resolveApiKey(env, config)) },
    body: JSON.stringify({ model: config.model, max_tokens: 1, messages: [{ role: "user", content: "Hello" }] }),
    signal: AbortSignal.timeout(modelLimits.testMs),
  });
  const body = (await readResponsePrefix(response, MAX_PROBE_BODY_CHARS)).replaceAll(url.pathname, "");
  const isHtml = body.trimStart().startsWith("<");
  return !response.ok && !isHtml && /model|deployment/i.test(body);
}

/** Diagnoses the failure of a connection test's first request, distinguishing a wrong model from a wrong base URL. */
export async function diagnoseFirstRequest(env: Env, config: ModelConfig, error: ModelError): Promise<ProviderProblem> {
  const isAmbiguous =
    isRouteMissing(error) ||
    error.status === 403 ||
    (error.status !== undefined &&
      ["model_not_found", "model_rejected_request", "model_unavailable"].includes(error.code));
  if (!isAmbiguous) return describeModelError(error, config);

  const listing = await listModels(env, config).catch((listingError: ModelError) => listingError);
  if (Array.isArray(listing)) return diagnoseWithModelList(error, config, listing);

  // Some providers have no model list, and some keys may not read it.
  const isPresetUrl = config.baseUrl === providerPresets[config.provider].baseUrl;
  const isBaseUrlSuspect = !isPresetUrl && isRouteMissing(error) && isRouteMissing(listing);
  if (error.code === "model_not_found") {
    const isModelUnknown = !isBaseUrlSuspect || (await isModelNamedInError(env, config).catch(() => false));
    if (isModelUnknown) return describeUnknownModel(config);
  }
  if (!isBaseUrlSuspect) return describeModelError(error, config);
  const message = `The address answers, but not as this kind of provider. ${describeBaseUrlFormat(config)}`;
  return { code: error.code, field: "base_url", message };
}
