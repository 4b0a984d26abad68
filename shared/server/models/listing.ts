import { z } from "zod";
import type { ModelConfig } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import type { Env } from "../platform/env.ts";
import { buildBearerHeaders } from "./adapter.ts";
import { resolveApiKey } from "./connect.ts";
import { createModelError } from "./errors.ts";
import { readResponsePrefix, requestProvider } from "./http.ts";
import { anthropicProtocol } from "./protocols/anthropic.ts";
import { googleProtocol } from "./protocols/google.ts";
import { requireWorkersAi } from "./select-adapter.ts";
import { ModelError } from "./types.ts";

// Ollama sends null for `data` until a model has been pulled.
const modelIdsSchema = z
  .object({ data: z.array(z.object({ id: z.string() })).nullable() })
  .transform(({ data }) => data?.map((model) => model.id) ?? []);

const geminiModelIdsSchema = z
  .object({ models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()) })) })
  .transform(({ models }) =>
    models
      .filter((model) => model.supportedGenerationMethods.includes("generateContent"))
      .map((model) => model.name.replace(/^models\//, "")),
  );

function getModelListEndpoint({ provider }: ModelConfig) {
  if (provider === "anthropic")
    return { path: "/models?limit=1000", buildHeaders: anthropicProtocol.buildHeaders, responseSchema: modelIdsSchema };
  if (provider === "google")
    return {
      path: "/models?pageSize=1000",
      buildHeaders: googleProtocol.buildHeaders,
      responseSchema: geminiModelIdsSchema,
    };
  return {
    path: provider === "ollama" ? "/v1/models" : "/models",
    buildHeaders: buildBearerHeaders,
    responseSchema: modelIdsSchema,
  };
}

async function fetchModelNames(env: Env, config: ModelConfig, signal: AbortSignal): Promise<string[]> {
  if (config.provider === "workers-ai") {
    const models = await requireWorkersAi(env).models({ task: "Text Generation", per_page: 100 });
    return models.map((model) => model.name);
  }
  const { path, buildHeaders, responseSchema } = getModelListEndpoint(config);
  const response = await requestProvider(config.baseUrl + path, {
    headers: buildHeaders(resolveApiKey(env, config)),
    signal,
  });
  return responseSchema.parse(JSON.parse(await readResponsePrefix(response, modelLimits.eventChars)));
}

/** Returns the names of the provider's models, sorted. Rejects with a `ModelError`. */
export async function listModels(env: Env, config: ModelConfig): Promise<string[]> {
  try {
    return (await fetchModelNames(env, config, AbortSignal.timeout(modelLimits.testMs))).sort();
  } catch (error) {
    throw error instanceof ModelError ? error : createModelError("model_bad_response");
  }
}
