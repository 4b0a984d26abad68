import type * as Gemini from "@google/genai";
import {
  createToolSerializer,
  getOutputLimitWithThinking,
  isGeneratedCallId,
  mergeConsecutiveTurns,
  type ProviderProtocol,
  type ProviderRequest,
  parseToolCallArguments,
  serializeRequestBody,
  thinkingBudgets,
} from "../adapter.ts";
import { createFinishReasonError, createStreamError } from "../errors.ts";
import type { ModelMessage, ModelReply, ToolChoice } from "../types.ts";

/** Replaces the SDK's enum at `Key` by its string values, because an enum cannot be imported as a type only. */
type WithEnumValues<Type, Key extends keyof Type> = Omit<Type, Key> & { [K in Key]?: `${Type[K] & string}` };
type ThinkingConfig = WithEnumValues<Gemini.ThinkingConfig, "thinkingLevel">;
type FunctionCallingConfig = WithEnumValues<Gemini.FunctionCallingConfig, "mode">;

/** The SDK has types for the fields of the REST body, but not for the body itself. */
interface RequestBody {
  systemInstruction?: Gemini.Content;
  contents: Gemini.Content[];
  toolConfig?: { functionCallingConfig: FunctionCallingConfig };
  generationConfig: Omit<Gemini.GenerationConfig, "thinkingConfig"> & { thinkingConfig?: ThinkingConfig };
}

type Chunk = Pick<Gemini.GenerateContentResponse, "candidates" | "promptFeedback" | "usageMetadata"> & {
  error?: unknown;
};

/** Each call's thought signature, by call index. Gemini requires them even if they are stale. */
type Signatures = Record<number, string>;

/** Google's documented value for a call whose own signature is unavailable. */
const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";

/** The highest budget that every model with a thinking budget accepts. */
const MAX_THINKING_BUDGET = 24_576;

const thinkingLevels = { low: "LOW", medium: "MEDIUM", high: "HIGH" } as const;
const functionCallingModes = { auto: "AUTO", none: "NONE", required: "ANY" } as const;

function toFinishReason(reason: string): ModelReply["finish"] | undefined {
  if (reason === "STOP") return "stop";
  if (reason === "MAX_TOKENS" || reason === "CONTINUATION") return "length";
  if (/SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE|ESCALATION|PUP_|MODEL_ARMOR/.test(reason))
    return "filtered";
  if (reason === "FINISH_REASON_UNSPECIFIED") return undefined;
  throw createFinishReasonError();
}

const serializeTools = createToolSerializer(
  ({ name, description, parameters }): Gemini.FunctionDeclaration => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }),
);

/** Gemini matches a response to its call by the id that it sent. Older models send none, and get none back. */
const toProviderCallId = (callId: string) => (isGeneratedCallId(callId) ? undefined : callId);

function toProviderTurn(message: ModelMessage): { role: string; parts: Gemini.Part[] } {
  if (message.role === "tool") {
    const response = { [message.failed ? "error" : "output"]: message.text };
    return {
      role: "user",
      parts: [{ functionResponse: { id: toProviderCallId(message.callId), name: message.name, response } }],
    };
  }
  const text = message.text ? [{ text: message.text }] : [];
  if (message.role === "user") {
    const images = (message.images ?? []).map(
      ({ mediaType, base64 }): Gemini.Part => ({ inlineData: { mimeType: mediaType, data: base64 } }),
    );
    return { role: "user", parts: [...images, ...text] };
  }
  const signatures = (message.isReasoningDiscarded ? [PLACEHOLDER_SIGNATURE] : message.opaque) as
    | Signatures
    | undefined;
  const calls = (message.calls ?? []).map(
    (call, index): Gemini.Part => ({
      functionCall: {
        id: toProviderCallId(call.id),
        name: call.name,
        args: parseToolCallArguments(call) as Record<string, unknown>,
      },
      thoughtSignature: signatures?.[index],
    }),
  );
  return { role: "model", parts: [...text, ...calls] };
}

const toFunctionCallingConfig = (choice: ToolChoice): FunctionCallingConfig =>
  typeof choice === "object"
    ? { mode: "ANY", allowedFunctionNames: [choice.name] }
    : { mode: functionCallingModes[choice] };

/** Gemini 3 and later take a level. Earlier models take only a budget. */
function buildThinkingConfig({ config, effort, rejectedFeatures }: ProviderRequest): ThinkingConfig | undefined {
  if (!effort) return undefined;
  return /gemini-2\./.test(config.model) || rejectedFeatures.has("thinking_format")
    ? { thinkingBudget: Math.min(thinkingBudgets[effort], MAX_THINKING_BUDGET) }
    : { thinkingLevel: thinkingLevels[effort] };
}

function buildBody(request: ProviderRequest): string {
  const { system, messages, tools, toolChoice, temperature } = request;
  const body: RequestBody = {
    systemInstruction: system ? { parts: [{ text: system }] } : undefined,
    contents: mergeConsecutiveTurns(messages.map(toProviderTurn)),
    toolConfig: toolChoice && { functionCallingConfig: toFunctionCallingConfig(toolChoice) },
    generationConfig: {
      temperature,
      maxOutputTokens: getOutputLimitWithThinking(request),
      thinkingConfig: buildThinkingConfig(request),
    },
  };
  return serializeRequestBody(body, tools && `[{"functionDeclarations":${serializeTools(tools)}}]`);
}

export const googleProtocol: ProviderProtocol<Chunk> = {
  buildPath: ({ model }) =>
    `/models/${encodeURIComponent(model.replace(/^models\//, ""))}:streamGenerateContent?alt=sse`,
  buildHeaders: (apiKey) => ({ ...(apiKey && { "x-goog-api-key": apiKey }) }),
  buildBody,
  handleEvent({ candidates, promptFeedback, usageMetadata: usage, error }, accumulator) {
    if (error) throw createStreamError(error);
    const { content, finishReason } = candidates?.[0] ?? {};
    // Checked first, so that a reply that fails in its only chunk emits no text and can be retried.
    if (finishReason) accumulator.finishReason = toFinishReason(finishReason);
    for (const { text, thought, thoughtSignature, functionCall } of content?.parts ?? []) {
      if (text && !thought) accumulator.appendText(text);
      if (!functionCall) continue;
      const { id = "", name = "", args = {} } = functionCall;
      if (thoughtSignature)
        accumulator.opaque = { ...(accumulator.opaque as Signatures), [accumulator.calls.size]: thoughtSignature };
      accumulator.calls.set(accumulator.calls.size, { id, name, arguments: JSON.stringify(args) });
    }
    if (promptFeedback?.blockReason) accumulator.finishReason = "filtered";
    if (usage) {
      accumulator.usage = {
        inputTokens: usage.promptTokenCount,
        cachedInputTokens: usage.cachedContentTokenCount,
        outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
      };
    }
    return false;
  },
};
