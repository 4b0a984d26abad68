import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema } from "../core/schemas.ts";
import { voiceOfferSchema, voiceSessionSchema } from "./schemas.ts";

const voiceOperationDefaults = { owner: "conversation", effect: "write", scope: "session" } as const;

export const voiceOperations = defineOperations({
  "discuss.voice.get": {
    ...voiceOperationDefaults,
    effect: "read",
    summary: "Read whether this deployment has a Live voice provider",
    route: "GET W/discuss/voice",
    input: emptyInputSchema,
    output: z.object({ live_available: z.boolean() }),
  },
  "discuss.voice_session.create": {
    ...voiceOperationDefaults,
    summary: "Exchange a WebRTC offer for the Live provider's answer",
    route: "POST W/discuss/voice/sessions",
    status: 201,
    input: voiceOfferSchema,
    output: voiceSessionSchema,
  },
  "discuss.voice_session.end": {
    ...voiceOperationDefaults,
    summary: "End a voice session that this sign-in started. Work that it asked for goes on",
    route: "DELETE W/discuss/voice/sessions/{session_id}",
    status: 204,
    input: z.strictObject({ session_id: idSchema }),
    output: noContentSchema,
  },
});
