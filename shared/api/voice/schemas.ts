import { z } from "zod";
import { idSchema } from "../core/schemas.ts";
import { localeSchema } from "../discuss/schemas.ts";
import { confirmationLevelSchema, spokenResponseModeSchema } from "../preferences/schemas.ts";
import { voiceLimits } from "./limits.ts";

export const voiceOfferSchema = z.strictObject({
  sdp: z.string().min(1).max(voiceLimits.sdpChars).describe("The WebRTC offer, after ICE gathering"),
  locale: localeSchema.optional(),
  spoken_response_mode: spokenResponseModeSchema.default("full"),
  confirmation_level: confirmationLevelSchema.default("standard"),
});
export type VoiceOffer = z.infer<typeof voiceOfferSchema>;

export const voiceSessionSchema = z.object({
  session_id: idSchema,
  sdp: z.string(),
  max_duration_seconds: z.int(),
  context_cursor: z.int().describe("Where the session's startup history ends. Follow the events from here"),
});
export type VoiceSession = z.infer<typeof voiceSessionSchema>;

/** The messages that the browser may send on the provider's data channel. */
export type VoiceCommand =
  | { type: "session.commentary.append" | "session.thinking.append"; content: string; delegation_id: string | null }
  | { type: "session.input_audio.mute" | "session.input_audio.unmute" | "session.close" };

/** The messages that the browser receives on the provider's data channel. */
export type VoiceEvent =
  | { type: "session.started" | "session.input_audio.muted" | "session.input_audio.unmuted" | "error" }
  | { type: "session.input_transcript.delta" | "session.output_transcript.delta"; delta: string; start_ms: number }
  | { type: "session.delegation.created"; delegation: { id: string }; offset_ms: number }
  | { type: "session.closed"; reason: string };
