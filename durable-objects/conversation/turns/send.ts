import { createInvalidRequestError, createRateLimitError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { MessagePart } from "../../../shared/api/discuss/parts.ts";
import type { Admission, AdmissionRequest } from "../../../shared/api/discuss/rpc.ts";
import type { AcceptedTurn, SendBody } from "../../../shared/api/discuss/schemas.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { SECOND } from "../../../shared/utilities/time.ts";
import { memoizePerInstance } from "../../actor/actor.ts";
import type { ConversationContext } from "../context.ts";
import type { ConversationMessageRow } from "../messages/schema.ts";
import { appendMessage, getStreamId, toConversationMessage } from "../messages/store.ts";
import { getQueueState, isEntityAvailable } from "./attempt.ts";
import { listReplayedEntities } from "./prompt/store.ts";
import { scheduleTurnQueue } from "./queue.ts";
import type { ConversationTurnRow } from "./schema.ts";
import { findReplayedTurn, insertTurn, listOpenTurnSequences } from "./store.ts";

type SavedSubmission = { userMessage: ConversationMessageRow } & Pick<ConversationTurnRow, "requestSequence"> &
  Partial<Pick<ConversationTurnRow, "rootTurnSequence" | "interactionId" | "previousReceipts">>;

/** A request that queues a turn: a message, a decision or a regeneration. */
interface Submission {
  /** The value that a retry with the same idempotency key must match exactly. */
  fingerprintInput: unknown;
  /** Validates the submission locally, and returns the admission request for the Workspace. */
  prepare(): Omit<AdmissionRequest, "caller" | "replayedEntities">;
  /** Runs in the transaction that queues the turn. */
  save(admission: Admission): SavedSubmission;
}

const getSubmissionQueue = memoizePerInstance(() => ({ last: Promise.resolve() as Promise<unknown> }));

function enqueueTurn(
  context: ConversationContext,
  turn: Pick<ConversationTurnRow, "key" | "fingerprint" | "requestOptions">,
  admission: Admission,
  submission: Submission,
): AcceptedTurn {
  const openTurnCount = listOpenTurnSequences(context, discussLimits.queuedTurns + 1).length;
  if (openTurnCount > discussLimits.queuedTurns) {
    throw createRateLimitError(`${discussLimits.queuedTurns} messages are already waiting for a response.`, 5 * SECOND);
  }
  const startsImmediately = openTurnCount === 0;
  const { userMessage, ...turnFields } = submission.save(admission);
  const { agent } = admission;
  const response = appendMessage(context, {
    role: agent ? "agent" : "assistant",
    author: agent && { type: "agent", id: agent.id, name: agent.name },
    parentId: userMessage.id,
    state: "pending",
    runState: startsImmediately ? "running" : "queued",
    content: "",
  });
  insertTurn(context, {
    ...turn,
    sequence: response.sequence,
    rootTurnSequence: response.sequence,
    interactionId: null,
    previousReceipts: null,
    ...turnFields,
    attempts: startsImmediately ? 1 : 0,
    progress: 0,
    usage: null,
    startedAt: startsImmediately ? context.now() : null,
    stop: null,
    finishedAt: null,
  });
  if (startsImmediately)
    context.afterCommit(() =>
      Object.assign(getQueueState(context), { reusableAdmission: { sequence: response.sequence, admission } }),
    );
  scheduleTurnQueue(context);
  return {
    stream_id: getStreamId(context),
    user: toConversationMessage(userMessage),
    response: toConversationMessage(response),
    replayed: false,
  };
}

/**
 * Returns the stored turn if the idempotency key was already used. Otherwise requests one admission from the Workspace,
 * and stores submissions in arrival order.
 */
export async function acceptTurn(context: ConversationContext, submission: Submission): Promise<AcceptedTurn> {
  const key = context.key as string;
  const fingerprint = hashCanonicalJson(submission.fingerprintInput);
  const replay = findReplayedTurn(context, key, fingerprint);
  if (replay) return replay;

  const request = submission.prepare();
  const { content: _, ...requestOptions } = request.body;
  const submissionQueue = getSubmissionQueue(context);
  const pendingAdmission = getWorkspaceStub(context.env, context.workspaceId).admitTurn({
    ...request,
    caller: context.caller,
    replayedEntities: listReplayedEntities(context),
  });
  const pendingAcceptance = Promise.allSettled([pendingAdmission, submissionQueue.last]).then(([admissionResult]) =>
    context.transaction(() => {
      // A concurrent request with the same key may have been accepted during the await.
      const concurrentReplay = findReplayedTurn(context, key, fingerprint);
      if (concurrentReplay) return concurrentReplay;
      if (admissionResult.status === "rejected") throw admissionResult.reason;
      return enqueueTurn(context, { key, fingerprint, requestOptions }, admissionResult.value, submission);
    }),
  );
  submissionQueue.last = pendingAcceptance.catch(() => {});
  return pendingAcceptance;
}

function buildUserMessageParts({ context }: SendBody, admission: Admission): MessagePart[] {
  const references = admission.references.filter(isEntityAvailable);
  const unavailableReferences = admission.references.filter((reference) => !isEntityAvailable(reference));
  const entities = [...admission.context, ...unavailableReferences];
  return [
    ...admission.parts,
    ...(references.length > 0 ? [{ type: "entity_references", references }] : []),
    ...(context || entities.length > 0
      ? [{ type: "context_capsule", surface: context?.surface ?? "global", entities }]
      : []),
  ];
}

export function sendUserMessage(context: ConversationContext, body: SendBody): Promise<AcceptedTurn> {
  return acceptTurn(context, {
    fingerprintInput: body,
    prepare() {
      if (!body.content.trim() && !body.attachment_ids?.length)
        throw createInvalidRequestError("A message needs text or a file.");
      return { body, checkPins: true };
    },
    save(admission) {
      const id = createId("msg", context.now());
      const pluginParts = context.plugins.flatMap((plugin) => plugin.onSend?.(context, body, id) ?? []);
      const userMessage = appendMessage(context, {
        id,
        role: "user",
        content: body.content,
        parts: [...buildUserMessageParts(body, admission), ...pluginParts],
      });
      return { userMessage, requestSequence: userMessage.sequence };
    },
  });
}
