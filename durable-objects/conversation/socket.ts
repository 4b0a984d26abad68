import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../shared/api/core/errors.ts";
import { parseIdempotencyKey, parseInput } from "../../shared/api/core/input.ts";
import { type DiscussServerFrame, sendBodySchema } from "../../shared/api/discuss/schemas.ts";
import { logError } from "../../shared/server/platform/log.ts";
import type { Viewer } from "../actor/actor.ts";
import type { ActorSocketHandlers } from "../actor/runtime.ts";
import type { ConversationActor } from "./context.ts";
import { requireNotErased } from "./erasure.ts";
import { getMessageEventPage } from "./messages/pages.ts";
import { getQueueState } from "./turns/attempt.ts";
import { sendUserMessage } from "./turns/send.ts";

const sendFrameSchema = z.object({
  type: z.literal("send"),
  idempotency_key: z.string().optional(),
  body: z.unknown(),
});

const sendServerFrame = (viewer: Viewer, frame: DiscussServerFrame) => viewer.send(JSON.stringify(frame));

function parseFrame(text: string): z.output<typeof sendFrameSchema> {
  try {
    return sendFrameSchema.parse(JSON.parse(text));
  } catch {
    throw createInvalidRequestError('A frame is JSON of the form {"type":"send","idempotency_key":…,"body":…}.');
  }
}

export const conversationSocketHandlers: ActorSocketHandlers<ConversationActor> = {
  admit: requireNotErased,

  open(conversation, viewer, { after }) {
    for (let page = { cursor: Number(after), has_more: true }; page.has_more;) {
      const nextPage = getMessageEventPage(conversation, page.cursor);
      // A failed send means that the viewer was told to reconnect. It resumes from the last page that it received.
      if (!sendServerFrame(viewer, { type: "events", ...nextPage })) return;
      page = nextPage;
    }
    const textFrame = getQueueState(conversation).attempt?.liveText.getCatchUpFrame();
    if (textFrame) viewer.send(JSON.stringify(textFrame));
  },

  async message(conversation, viewer, text) {
    let key: string | undefined;
    try {
      const frame = parseFrame(text);
      key = parseIdempotencyKey(frame.idempotency_key, true) as string;
      const turn = await sendUserMessage(
        { ...conversation, caller: viewer.caller, key },
        parseInput(sendBodySchema, frame.body),
      );
      sendServerFrame(viewer, { type: "accepted", idempotency_key: key, turn });
    } catch (error) {
      if (!(error instanceof RequestError)) logError("send.failed", error);
      const requestError =
        error instanceof RequestError ? error : new RequestError("unavailable", "Send it again with the same key.");
      sendServerFrame(viewer, {
        type: "refused",
        idempotency_key: key ?? null,
        status: requestError.status,
        error: requestError.toJSON(),
      });
    }
  },
};
