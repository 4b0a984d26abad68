import { zeroTokenUsage } from "../../../shared/api/billing/schemas.ts";
import type { Credential } from "../../../shared/api/core/caller.ts";
import { createNotFoundError, createRateLimitError, RequestError } from "../../../shared/api/core/errors.ts";
import { voiceLimits } from "../../../shared/api/voice/limits.ts";
import { isCredentialValid } from "../../../shared/server/directory/team/credential-validity.ts";
import { getRateLimitWaitMs } from "../../../shared/server/items/rate-limit.ts";
import { logError } from "../../../shared/server/platform/log.ts";
import { SECOND } from "../../../shared/utilities/time.ts";
import { memoizePerInstance } from "../../actor/actor.ts";
import { getLastEventSequence } from "../../actor/event-log.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import type { ConversationActor } from "../context.ts";
import { fetchEntitlement } from "../entitlement.ts";
import { defineConversationFeature } from "../feature.ts";
import { chargeModelCall } from "../usage.ts";
import { closeVoiceSession, getVoiceModel, openVoiceSession, requireVoiceProvider } from "./provider.ts";
import { buildVoiceSessionConfig } from "./session-config.ts";

interface StoredVoiceSession {
  id: string;
  credential: Credential;
  endsAt: number;
  /** Set once the session is closing: the time until which it blocks a new session. */
  blocksUntil?: number;
}

/** A member has one voice session at a time. */
const currentSession = defineStoredValue<StoredVoiceSession>("voice.session");
const getConnectionLock = memoizePerInstance(() => ({ isLocked: false }));

const MAX_CLOSE_ATTEMPTS = 10;

const voiceCloseJob = defineOutboxJob("voice.close", async (conversation: ConversationActor, id: string, attempt) => {
  if (attempt <= MAX_CLOSE_ATTEMPTS) await closeVoiceSession(conversation.env, id);
  if (currentSession.get(conversation)?.id === id) currentSession.delete(conversation);
});

function endSession(conversation: ConversationActor, id: string): void {
  conversation.transaction(() => {
    const session = currentSession.get(conversation);
    if (session?.id !== id || session.blocksUntil) return;
    currentSession.set(conversation, { ...session, blocksUntil: conversation.now() + voiceLimits.closingMs });
    voiceCloseJob.enqueue(conversation, id, id);
  });
}

/** Voice requires the plan but not credits; each turn that it sends is checked for credits separately. */
async function fetchEntitlementError(conversation: ConversationActor): Promise<RequestError | undefined> {
  const { billingError } = await fetchEntitlement(conversation);
  return billingError?.code === "discuss_entitlement_required" ? RequestError.from(billingError) : undefined;
}

function scheduleRecheck(conversation: ConversationActor, { id, endsAt }: StoredVoiceSession): void {
  voiceRecheckJob.enqueueAt(conversation, id, Math.min(endsAt, conversation.now() + voiceLimits.recheckMs), id);
}

/**
 * Periodically rechecks access and closes the session on the server. Audio goes directly to the provider, so the
 * browser cannot be relied on to stop.
 */
const voiceRecheckJob = defineOutboxJob("voice.recheck", async (conversation: ConversationActor, id: string) => {
  const session = currentSession.get(conversation);
  if (session?.id !== id || session.blocksUntil) return;
  const canContinue =
    conversation.now() < session.endsAt &&
    (await isCredentialValid(conversation.env, session.credential)) &&
    !(await fetchEntitlementError(conversation));
  if (canContinue) conversation.transaction(() => scheduleRecheck(conversation, session));
  else endSession(conversation, id);
});

const recentStartTimes = defineStoredValue<number[]>("voice.starts");

function enforceStartRateLimit(conversation: ConversationActor): void {
  const startTimes = recentStartTimes.get(conversation) ?? [];
  const waitMs = getRateLimitWaitMs(voiceLimits.startRate, startTimes, conversation.now());
  if (waitMs > 0) throw createRateLimitError("You have started voice too often. Wait a few minutes.", waitMs);
  recentStartTimes.set(conversation, [...startTimes, conversation.now()].slice(-voiceLimits.startRate.count));
}

const createStillClosingError = () =>
  new RequestError("conflict", "Your last voice session is still closing. Try again in a moment.", { retryAfter: 1 });

export const voiceFeature = defineConversationFeature({
  handlers: {
    "discuss.voice.get": ({ env }) => ({ live_available: Boolean(env.VOICE_API_KEY) }),

    async "discuss.voice_session.create"(context, offer) {
      const entitlementError = await fetchEntitlementError(context);
      if (entitlementError) throw entitlementError;
      requireVoiceProvider(context.env);
      const previousSession = currentSession.get(context);
      if (previousSession && !previousSession.blocksUntil) endSession(context, previousSession.id);
      const connectionLock = getConnectionLock(context);
      if (connectionLock.isLocked || (currentSession.get(context)?.blocksUntil ?? 0) > context.now())
        throw createStillClosingError();
      context.transaction(() => enforceStartRateLimit(context));

      const contextCursor = getLastEventSequence(context);
      const config = buildVoiceSessionConfig(context, offer);
      connectionLock.isLocked = true;
      const { id, sdp } = await openVoiceSession(context.env, {
        session: config,
        transport: { type: "webrtc", sdp: offer.sdp },
      }).finally(() => {
        connectionLock.isLocked = false;
      });
      const session = { id, credential: context.caller.credential, endsAt: context.now() + voiceLimits.sessionMs };
      context.transaction(() => {
        currentSession.set(context, session);
        scheduleRecheck(context, session);
        const model = { providerId: null, model: getVoiceModel(context.env) };
        chargeModelCall(context, "voice", model, zeroTokenUsage);
      });
      return {
        session_id: id,
        sdp,
        max_duration_seconds: voiceLimits.sessionMs / SECOND,
        context_cursor: contextCursor,
      };
    },

    "discuss.voice_session.end"(context, { session_id }) {
      const session = currentSession.get(context);
      if (session?.id !== session_id || session.credential.id !== context.caller.credential.id) {
        throw createNotFoundError("The voice session");
      }
      endSession(context, session_id);
      return null;
    },
  },

  jobs: [voiceCloseJob, voiceRecheckJob],

  plugins: [
    {
      async onErase(conversation) {
        const session = currentSession.get(conversation);
        // A provider outage must not block the erasure.
        if (session)
          await closeVoiceSession(conversation.env, session.id).catch((error) => logError("voice.left_open", error));
      },
    },
  ],
});
