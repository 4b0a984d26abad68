import type { InitialItem, MediaSessionConfig } from "openai/resources/live/live";
import { voiceLimits } from "../../../shared/api/voice/limits.ts";
import type { VoiceCommand, VoiceEvent, VoiceOffer } from "../../../shared/api/voice/schemas.ts";
import { estimateTokens, truncateToTokens } from "../../../shared/server/models/tokens.ts";
import { createSignature } from "../../../shared/server/platform/crypto.ts";
import type { ConversationActor } from "../context.ts";
import { findMessageBySequence, getLastMessagePosition } from "../messages/store.ts";
import { getPreferences, personalityInstructions } from "../preferences/store.ts";
import { getVoiceModel } from "./provider.ts";

const MAX_TOKENS_PER_MESSAGE = 1000;

const allowedClientEvents: VoiceCommand["type"][] = [
  "session.commentary.append",
  "session.thinking.append",
  "session.input_audio.mute",
  "session.input_audio.unmute",
  "session.close",
];

const allowedServerEvents: VoiceEvent["type"][] = [
  "session.started",
  "session.input_audio.muted",
  "session.input_audio.unmuted",
  "session.input_transcript.delta",
  "session.output_transcript.delta",
  "session.delegation.created",
  "session.closed",
  "error",
];

const ROLE_INSTRUCTIONS = `You are the voice of Discuss, a team member's private work assistant.
You can neither read nor change their work yourself: delegate every question about it and every request.
Never say that something is done until the result of that delegation says so.
Approvals are given with the buttons on screen, never by voice.
Updates that arrive as context have already happened; do not delegate them.
Being interrupted stops your speech and nothing else.`;

const responseModeInstructions: Record<VoiceOffer["spoken_response_mode"], string> = {
  full: "Tell the member each result in a few spoken sentences.",
  confirmations: "Say only briefly whether a request succeeded; the details are on screen.",
  off: "Do not read results aloud; they are on screen.",
};

const confirmationInstructions: Record<VoiceOffer["confirmation_level"], string> = {
  standard: "If you did not hear a request clearly, ask the member to say it again in full.",
  confirm_more: "Before delegating any change, repeat it back and wait for the member to agree.",
};

/** Returns the newest finished messages that fit in `voiceLimits.historyTokens`, oldest first. */
function buildInitialHistory(conversation: ConversationActor): InitialItem[] {
  const items: InitialItem[] = [];
  const lastSequence = getLastMessagePosition(conversation).sequence;
  let remainingTokens: number = voiceLimits.historyTokens;
  for (let sequence = lastSequence; sequence > Math.max(0, lastSequence - voiceLimits.historyMessages); sequence--) {
    const message = findMessageBySequence(conversation, sequence);
    if (message?.state !== "final" || !message.content) continue;
    const text = truncateToTokens(message.content, MAX_TOKENS_PER_MESSAGE);
    remainingTokens -= estimateTokens(text);
    if (remainingTokens < 0) break;
    items.unshift(
      message.role === "user"
        ? { role: "user", content: [{ type: "input_text", text }] }
        : { role: "assistant", content: [{ type: "output_text", text }] },
    );
  }
  return items;
}

export function buildVoiceSessionConfig(conversation: ConversationActor, offer: VoiceOffer): MediaSessionConfig {
  const instructions = [
    ROLE_INSTRUCTIONS,
    responseModeInstructions[offer.spoken_response_mode],
    confirmationInstructions[offer.confirmation_level],
    personalityInstructions[getPreferences(conversation).personality],
    offer.locale ? `The member's locale is ${offer.locale}.` : "",
  ];
  return {
    model: getVoiceModel(conversation.env),
    instructions: instructions.join("\n").trim(),
    input: buildInitialHistory(conversation),
    store: false,
    delegation: { type: "client" },
    safety_identifier: createSignature(conversation.env, "voice", conversation.name),
    client: {
      data_channel: {
        allowed_client_events: allowedClientEvents,
        allowed_server_events: allowedServerEvents.map((type) => ({ type })),
      },
    },
  };
}
