import type { ModelConfig } from "../../api/models/config.ts";
import type { Env } from "../platform/env.ts";
import type { ModelAdapter } from "./adapter.ts";
import { createModelError } from "./errors.ts";
import { createHttpAdapter } from "./http.ts";
import { anthropicProtocol } from "./protocols/anthropic.ts";
import { chatCompletionsProtocol } from "./protocols/chat-completions.ts";
import { googleProtocol } from "./protocols/google.ts";
import { createOllamaAdapter } from "./protocols/ollama.ts";
import { responsesProtocol } from "./protocols/responses.ts";
import { streamWorkersAi } from "./protocols/workers-ai.ts";

export function requireWorkersAi({ AI }: Env): Ai {
  if (!AI)
    throw createModelError("model_not_found", "Workers AI exists only where Colloquy is deployed on Cloudflare.");
  return AI;
}

export function selectAdapter(env: Env, { provider, hasOllamaApi }: ModelConfig): ModelAdapter {
  switch (provider) {
    case "openai":
    case "azure":
      return createHttpAdapter(responsesProtocol);
    case "anthropic":
      return createHttpAdapter(anthropicProtocol);
    case "google":
      return createHttpAdapter(googleProtocol);
    case "workers-ai":
      return async (request, accumulator) => streamWorkersAi(requireWorkersAi(env), request, accumulator);
    default: {
      const adapter = createHttpAdapter(chatCompletionsProtocol);
      return (hasOllamaApi ?? provider === "ollama") ? createOllamaAdapter(adapter) : adapter;
    }
  }
}
