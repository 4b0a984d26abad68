import type { AGUIEvent, Interrupt } from "@ag-ui/core";
import { filterPartsByType, type InteractionPart } from "../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../shared/api/discuss/schemas.ts";
import type { MemberContext } from "../context.ts";
import { toRequestError } from "../http/errors.ts";
import { createEventStreamResponse } from "../http/event-stream.ts";
import { subscribeToResponse } from "./response-subscription.ts";
import { type AgUiRunInput, submitAgUiRun } from "./submit.ts";

/** Replaces an event's enum `type` with a string literal, so that the package is needed only for its types. */
type WithStringType<Event> = Event extends { type: infer Type extends string }
  ? Omit<Event, "type"> & { type: `${Type}` }
  : never;
type EventEmitter = (event: WithStringType<AGUIEvent>) => void;

function toInterrupt({ id, kind, prompt, options, allow_free_text, expires_at, review }: InteractionPart): Interrupt {
  const choices = allow_free_text ? {} : { enum: options.map((option) => option.id) };
  const properties =
    kind === "approval" ? { approved: { type: "boolean" } } : { answer: { type: "string", ...choices } };
  return {
    id,
    reason: kind,
    message: prompt,
    responseSchema: { type: "object", properties, required: Object.keys(properties) },
    expiresAt: expires_at,
    metadata: { options, review },
  };
}

/** Streams one response. `wasRewritten` is true if its final text does not extend the streamed text. */
async function relayResponse(
  context: MemberContext,
  { id: messageId, author }: DiscussMessage,
  emitEvent: EventEmitter,
) {
  let sentText = "";
  const handleText = (fullText: string) => {
    const text = fullText.trim();
    if (text.length <= sentText.length || !text.startsWith(sentText)) return;
    emitEvent({ type: "TEXT_MESSAGE_CONTENT", messageId, delta: text.slice(sentText.length) });
    sentText = text;
  };
  const handleMessage = ({ parts }: DiscussMessage) => {
    if (parts.length === 0) return;
    emitEvent({
      type: "ACTIVITY_SNAPSHOT",
      messageId: `${messageId}.parts`,
      activityType: "discuss.parts",
      content: { parts },
    });
  };
  emitEvent({ type: "TEXT_MESSAGE_START", messageId, role: "assistant", name: author?.name });
  const message = await subscribeToResponse(context, messageId, { onText: handleText, onMessage: handleMessage });
  handleText(message.content);
  emitEvent({ type: "TEXT_MESSAGE_END", messageId });
  handleMessage(message);
  return { message, wasRewritten: sentText !== message.content.trim() };
}

async function streamRun(
  context: MemberContext,
  input: AgUiRunInput,
  responses: DiscussMessage[],
  emitEvent: EventEmitter,
): Promise<void> {
  const ids = { threadId: input.threadId, runId: input.runId };
  emitEvent({ type: "RUN_STARTED", ...ids });
  const relayResults = [];
  for (const response of responses) relayResults.push(await relayResponse(context, response, emitEvent));
  const finalMessages = relayResults.map(({ message }) => message);

  // AG-UI cannot retract streamed text, so a response that restarted is corrected by sending the full transcript.
  if (relayResults.some(({ wasRewritten }) => wasRewritten)) {
    const answers = finalMessages.map(({ id, content }) => ({ id, role: "assistant", content }));
    emitEvent({ type: "MESSAGES_SNAPSHOT", messages: [...input.messages, ...answers] as never });
  }
  const parts = finalMessages.flatMap((message) => message.parts);
  const [failure] = filterPartsByType(parts, "response_failure");
  if (failure) return emitEvent({ type: "RUN_ERROR", code: failure.code, message: failure.message });
  const interrupts = filterPartsByType(parts, "interaction").flatMap((part) =>
    part.state === "open" ? [toInterrupt(part)] : [],
  );
  if (interrupts.length > 0)
    return emitEvent({ type: "RUN_FINISHED", ...ids, outcome: { type: "interrupt", interrupts } });
  emitEvent({
    type: "RUN_FINISHED",
    ...ids,
    outcome: { type: finalMessages.at(-1)?.state === "final" ? "success" : "cancelled" },
  });
}

/** A request rejected before streaming starts gets an HTTP error. Closing the stream does not cancel the turn. */
export async function runAgUiAgent(context: MemberContext, input: AgUiRunInput): Promise<Response> {
  const responses = await submitAgUiRun(context, input);
  return createEventStreamResponse(context, (sendData) => {
    const emitEvent: EventEmitter = (event) => sendData(JSON.stringify(event));
    return streamRun(context, input, responses, emitEvent).catch((error) => {
      const { code, message } = toRequestError(error, context.requestId);
      emitEvent({ type: "RUN_ERROR", code, message });
    });
  });
}
