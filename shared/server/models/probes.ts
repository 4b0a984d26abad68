import { z } from "zod";
import type { DiscoverableField, ModelConfig } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import { providerPresets } from "../../api/models/presets.ts";
import type { Env } from "../platform/env.ts";
import { buildBearerHeaders, thinkingBudgets } from "./adapter.ts";
import { getServerRootUrl } from "./config.ts";
import { resolveApiKey } from "./connect.ts";
import { readResponsePrefix, requestProvider } from "./http.ts";
import { anthropicProtocol } from "./protocols/anthropic.ts";
import { googleProtocol } from "./protocols/google.ts";
import { requireWorkersAi } from "./select-adapter.ts";
import { ModelError } from "./types.ts";

/** What a provider reports about one model. A field that it does not report is unset. */
export interface ModelCapabilities extends Partial<Pick<ModelConfig, DiscoverableField | "hasOllamaApi">> {
  /** True if the server was identified but does not have the model yet. */
  isIncomplete?: boolean;
}

/** Returns the parsed response, or undefined if the server has no such route. Sends a POST if `body` is given. */
type FetchJson = (url: string, body?: object) => Promise<unknown>;

/** Parses a missing or malformed field as undefined, so that it does not discard the rest of its record. */
const makeLenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const tokenCountSchema = makeLenient(z.int().min(256));
const flagSchema = makeLenient(z.boolean());
const namesSchema = makeLenient(z.array(z.string()));

const anthropicModelSchema = z.object({
  max_input_tokens: tokenCountSchema,
  max_tokens: tokenCountSchema,
  capabilities: makeLenient(z.object({ image_input: z.object({ supported: z.boolean() }) })),
});

const geminiModelSchema = z.object({ inputTokenLimit: tokenCountSchema, outputTokenLimit: tokenCountSchema });

const modelListSchema = z.object({ data: z.array(z.looseObject({ id: z.string() })).nullable() });

const listedModelSchema = z.object({
  // vLLM
  max_model_len: tokenCountSchema,
  // Groq
  context_window: tokenCountSchema,
  max_completion_tokens: tokenCountSchema,
  // OpenRouter
  context_length: tokenCountSchema,
  top_provider: makeLenient(z.object({ context_length: tokenCountSchema, max_completion_tokens: tokenCountSchema })),
  architecture: makeLenient(z.object({ input_modalities: namesSchema })),
  supported_parameters: namesSchema,
});

const llamaCppPropsSchema = z.object({
  default_generation_settings: makeLenient(z.object({ n_ctx: tokenCountSchema })),
  modalities: makeLenient(z.object({ vision: flagSchema })),
  chat_template_caps: makeLenient(z.object({ supports_tools: flagSchema })),
});

const ollamaVersionSchema = z.object({ version: z.string() });

const ollamaModelSchema = z.object({
  capabilities: namesSchema,
  model_info: makeLenient(z.record(z.string(), z.unknown())),
  parameters: makeLenient(z.string()),
  serving_context_length: tokenCountSchema,
  remote_host: makeLenient(z.string()),
});

/** Anthropic's and Gemini's protocols add a thinking budget to the output limit, and the sum must fit `modelLimit`. */
function subtractThinkingBudget(modelLimit: number | undefined): number | undefined {
  return modelLimit && modelLimit > thinkingBudgets.high + thinkingBudgets.low
    ? modelLimit - thinkingBudgets.high
    : modelLimit;
}

const getModelRecordUrl = ({ baseUrl, model }: ModelConfig) =>
  `${baseUrl}/models/${encodeURIComponent(model.replace(/^models\//, ""))}`;

async function probeAnthropic(config: ModelConfig, fetchJson: FetchJson): Promise<ModelCapabilities> {
  const model = anthropicModelSchema.parse((await fetchJson(getModelRecordUrl(config))) ?? {});
  return {
    contextTokens: model.max_input_tokens,
    maxOutputTokens: subtractThinkingBudget(model.max_tokens),
    supportsImages: model.capabilities?.image_input.supported,
  };
}

async function probeGemini(config: ModelConfig, fetchJson: FetchJson): Promise<ModelCapabilities> {
  const model = geminiModelSchema.parse((await fetchJson(getModelRecordUrl(config))) ?? {});
  return { contextTokens: model.inputTokenLimit, maxOutputTokens: subtractThinkingBudget(model.outputTokenLimit) };
}

async function probeWorkersAi(env: Env, { model: name }: ModelConfig): Promise<ModelCapabilities> {
  const model = (await requireWorkersAi(env).models({ search: name })).find((candidate) => candidate.name === name);
  const properties = new Map(model?.properties.map(({ property_id, value }) => [property_id, value]));
  const contextTokens = tokenCountSchema.parse(Number(properties.get("context_window")));
  if (!contextTokens) return {};
  return {
    contextTokens,
    maxOutputTokens: contextTokens,
    supportsTools: properties.get("function_calling") === "true",
    supportsImages: properties.get("vision") === "true",
  };
}

/** `/props` has the context size of one slot, which is what a request can use. The model list has the trained size. */
async function probeLlamaCpp(config: ModelConfig, fetchJson: FetchJson): Promise<ModelCapabilities> {
  const url = `${getServerRootUrl(config)}/props?${new URLSearchParams({ model: config.model })}`;
  const props = llamaCppPropsSchema.parse((await fetchJson(url)) ?? {});
  const contextTokens = props.default_generation_settings?.n_ctx;
  return {
    contextTokens,
    maxOutputTokens: contextTokens,
    supportsTools: props.chat_template_caps?.supports_tools,
    supportsImages: props.modalities?.vision,
  };
}

async function probeOllama(config: ModelConfig, fetchJson: FetchJson): Promise<ModelCapabilities> {
  const rootUrl = getServerRootUrl(config);
  if (!ollamaVersionSchema.safeParse(await fetchJson(`${rootUrl}/api/version`)).success) return {};
  const record = await fetchJson(`${rootUrl}/api/show`, { model: config.model });
  const model = ollamaModelSchema.parse(record ?? {});
  const trainedTokens = tokenCountSchema.parse(
    model.model_info?.[`${model.model_info["general.architecture"]}.context_length`],
  );
  // A larger window that the server or the Modelfile sets shows that the machine has the memory for it.
  const configuredTokens =
    model.serving_context_length ?? Number(model.parameters?.match(/^num_ctx +(\d+)/m)?.[1] ?? 0);
  const localTokens = Math.max(configuredTokens, providerPresets.ollama.contextTokens);
  const isCloudModel = Boolean(model.remote_host) || /[:-]cloud$/.test(config.model);
  const contextTokens = (isCloudModel && trainedTokens) || Math.min(localTokens, trainedTokens ?? localTokens);
  return {
    hasOllamaApi: true,
    isIncomplete: !record,
    contextTokens,
    maxOutputTokens: trainedTokens,
    supportsTools: model.capabilities?.includes("tools"),
    supportsImages: model.capabilities?.includes("vision"),
  };
}

async function probeCompatibleServer(config: ModelConfig, fetchJson: FetchJson): Promise<ModelCapabilities> {
  const models = modelListSchema.optional().parse(await fetchJson(`${config.baseUrl}/models`))?.data ?? [];
  // llama.cpp serves its one model under any name.
  if (models[0]?.owned_by === "llamacpp") return probeLlamaCpp(config, fetchJson);
  const model = listedModelSchema.parse(models.find(({ id }) => id === config.model) ?? {});
  const contextTokens =
    model.max_model_len ?? model.context_window ?? model.top_provider?.context_length ?? model.context_length;
  if (!contextTokens) return config.provider === "groq" ? {} : probeOllama(config, fetchJson);
  return {
    contextTokens,
    maxOutputTokens: model.max_model_len ?? model.max_completion_tokens ?? model.top_provider?.max_completion_tokens,
    supportsTools: model.supported_parameters?.includes("tools"),
    supportsImages: model.architecture?.input_modalities?.includes("image"),
  };
}

const createJsonFetcher =
  (headers: Record<string, string>, signal: AbortSignal): FetchJson =>
  async (url, body) => {
    try {
      const response = await requestProvider(url, {
        signal,
        headers: body ? { ...headers, "Content-Type": "application/json" } : headers,
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      const text = await readResponsePrefix(response, modelLimits.eventChars);
      // A web app in front of the API answers unknown paths with its HTML page.
      return response.headers.get("Content-Type")?.startsWith("text/html") ? undefined : JSON.parse(text);
    } catch (error) {
      if (error instanceof ModelError && (error.status === 404 || error.status === 405)) return undefined;
      throw error;
    }
  };

/** Asks the provider about `config.model`. Every request goes to the origin of `config.baseUrl`. */
export async function probeModel(env: Env, config: ModelConfig, signal: AbortSignal): Promise<ModelCapabilities> {
  const createFetcher = (buildHeaders: typeof buildBearerHeaders) =>
    createJsonFetcher(buildHeaders(resolveApiKey(env, config)), signal);
  switch (config.provider) {
    case "anthropic":
      return probeAnthropic(config, createFetcher(anthropicProtocol.buildHeaders));
    case "google":
      return probeGemini(config, createFetcher(googleProtocol.buildHeaders));
    case "workers-ai":
      return probeWorkersAi(env, config);
    case "ollama":
      return probeOllama(config, createFetcher(buildBearerHeaders));
    case "custom":
    case "gateway":
    case "groq":
      return probeCompatibleServer(config, createFetcher(buildBearerHeaders));
    default:
      return {};
  }
}
