import { createId } from "../../api/core/ids.ts";
import { createModelError } from "./errors.ts";
import type { OptionalRequestFeature } from "./features.ts";
import type { ModelReply, ToolChoice, ToolSpec } from "./types.ts";

type RejectedFeatures = ReadonlySet<OptionalRequestFeature>;

export const isForcedChoice = (choice: ToolChoice | undefined) => choice === "required" || typeof choice === "object";

/** Returns true if the provider rejects or ignores `choice`, so that the prompt must state it. */
export function isInstructedChoice(choice: ToolChoice | undefined, rejectedFeatures: RejectedFeatures): boolean {
  if (!choice || choice === "auto") return false;
  if (rejectedFeatures.has("tool_choice") || rejectedFeatures.has("tool_choice_enforcement")) return true;
  return choice !== "none" && rejectedFeatures.has("forced_tool_choice");
}

export function formatToolChoiceInstruction(choice: ToolChoice): string {
  if (choice === "none") return "[Answer now in text. Do not call a tool.]";
  const toolName = typeof choice === "object" ? `the tool ${choice.name}` : "one of the tools";
  return `[You must call ${toolName} now. Do not answer in text first.]`;
}

/** Returns the tool choice to send to the provider in place of `choice`. */
export function getAcceptedToolChoice(choice: ToolChoice | undefined, rejectedFeatures: RejectedFeatures) {
  if (rejectedFeatures.has("tool_choice")) return undefined;
  if (!isForcedChoice(choice)) return choice;
  if (rejectedFeatures.has("forced_tool_choice")) return "auto";
  // llama.cpp ignores a named tool, but enforces `required`.
  return rejectedFeatures.has("tool_choice_enforcement") ? "required" : choice;
}

export function satisfiesToolChoice({ calls }: ModelReply, choice: ToolChoice | undefined): boolean {
  if (typeof choice === "object") return calls.some(({ name }) => name === choice.name);
  return choice === "required" ? calls.length > 0 : choice !== "none" || calls.length === 0;
}

export const createToolChoiceError = (choice: ToolChoice | undefined) =>
  createModelError(
    "model_ignored_tool_choice",
    choice === "none" ? "The model kept calling tools when it had to answer in text." : undefined,
  );

/** Some models emit a forced tool call as JSON text. Returns `reply` with such text converted to calls. */
export function recoverTextToolCalls(reply: ModelReply, tools: ToolSpec[] = []): ModelReply {
  if (reply.finish !== "stop") return reply;
  let values: Record<string, unknown>[];
  try {
    values = [JSON.parse(reply.text)].flat().map(Object);
  } catch {
    return reply;
  }
  if (values.length === 0 || !values.every((value) => tools.some(({ name }) => name === value.name))) return reply;
  const calls = values.map(({ name, ...fields }) => {
    const input = fields.arguments ?? fields.parameters ?? fields;
    const json = typeof input === "string" ? input : JSON.stringify(input);
    return { id: createId("call"), name: String(name), arguments: json };
  });
  return { ...reply, text: "", calls, finish: "tool_calls" };
}
