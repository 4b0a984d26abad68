import { type Caller, createAssistantCaller } from "../../../shared/api/core/caller.ts";
import type { AnswerSource, EntityReference, MessagePart } from "../../../shared/api/discuss/parts.ts";
import type { Admission, ResolvedEntity } from "../../../shared/api/discuss/rpc.ts";
import type { SendBody } from "../../../shared/api/discuss/schemas.ts";
import { memoizePerInstance } from "../../actor/actor.ts";
import type { ConversationActor } from "../context.ts";
import type { Tool } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { loadToolCalls, storeToolCall } from "./journal.ts";
import { LiveText } from "./live-text.ts";
import type { ConversationTurnRow, ToolCallRecord, TurnUsage } from "./schema.ts";
import { getRequestMessage, getResponseMessage } from "./store.ts";

/** In-memory state of one attempt to execute a turn. Only `row` and `journal` are persisted. */
export interface TurnAttempt {
  readonly conversation: ConversationActor;
  readonly row: ConversationTurnRow;
  readonly responseId: string;
  readonly requestId: string;
  readonly request: SendBody;
  readonly journal: ToolCallRecord[];
  readonly liveText: LiveText;
  readonly controller: AbortController;
  /** Undefined until the Workspace admits the turn, and permanently if it rejects the turn. */
  admission?: Admission;
  isModelTurn: boolean;
  usage: TurnUsage | null;
  /** The sources that plugins added to the prompt. */
  sources: AnswerSource[];
  /** The entities whose content came with the request. */
  promptEntities: EntityReference[];
  /** The prompt texts that no model generated. URLs in them may be linked in the answer. */
  trustedPromptTexts: string[];
}

export type TurnResult =
  | { state: "completed"; text: string; parts?: MessagePart[]; isTruncated?: boolean }
  | { state: "cancelled" }
  | { state: "failed"; code: string; message: string; retryable: boolean };

export const createFailedTurnResult = (code: string, message: string, retryable: boolean): TurnResult => ({
  state: "failed",
  code,
  message,
  retryable,
});

interface QueueState {
  isDraining?: boolean;
  attempt?: TurnAttempt;
  /** The admission from the send request, reused by a turn that starts immediately. */
  reusableAdmission?: { sequence: number; admission: Admission };
}

export const getQueueState = memoizePerInstance((): QueueState => ({}));

export const STEP_SEPARATOR = "\n\n";

export function beginTurnAttempt(conversation: ConversationActor, row: ConversationTurnRow): TurnAttempt {
  const journal = loadToolCalls(conversation, row.rootTurnSequence);
  const responseId = getResponseMessage(conversation, row.sequence).id;
  const request = getRequestMessage(conversation, row);
  const stepTexts = journal.map(({ stepStart }) =>
    stepStart?.turn === row.sequence && stepStart.text ? stepStart.text + STEP_SEPARATOR : "",
  );
  return {
    conversation,
    row,
    responseId,
    requestId: request.id,
    request: { ...row.requestOptions, content: request.content },
    journal,
    liveText: new LiveText(conversation, responseId, stepTexts.join("")),
    controller: new AbortController(),
    isModelTurn: journal.some((call) => call.origin === "model"),
    usage: row.usage,
    sources: [],
    promptEntities: [],
    trustedPromptTexts: [],
  };
}

export function updateToolCall(
  { conversation, row }: TurnAttempt,
  call: ToolCallRecord,
  changes: Partial<ToolCallRecord>,
): void {
  conversation.transaction(() => storeToolCall(conversation, row.rootTurnSequence, { ...call, ...changes }));
  Object.assign(call, changes);
}

export const getToolRegistry = memoizePerInstance(
  (conversation): ReadonlyMap<string, Tool> =>
    new Map(
      (conversation as ConversationActor).plugins.flatMap(({ tools = [] }) => tools.map((tool) => [tool.name, tool])),
    ),
);

export const isEntityAvailable = (entity: ResolvedEntity): entity is EntityReference => !("unavailable" in entity);

export const getAvailableReferences = ({ admission }: TurnAttempt): EntityReference[] =>
  admission
    ? [...admission.references, ...admission.context, ...admission.material.flatMap((item) => item.entities)].filter(
        isEntityAvailable,
      )
    : [];

function getTurnCaller({ conversation, admission }: TurnAttempt): Caller {
  const assistantCaller = createAssistantCaller(conversation.workspaceId, conversation.membershipId);
  const agent = admission?.agent;
  return agent
    ? { ...assistantCaller, grant: agent.grant, agent: { id: agent.id, name: agent.name } }
    : assistantCaller;
}

function getTimezoneOverride({ conversation, request }: TurnAttempt): string | undefined {
  const requestTimezone = request.parts?.find((part) => part.type === "turn_preferences")?.timezone;
  return conversation.plugins.reduce((zone, plugin) => zone ?? plugin.getTimezone?.(conversation), requestTimezone);
}

/** Creates the view of `attempt` that tools and plugins receive. */
export function createTurnContext(attempt: TurnAttempt): TurnContext {
  const { conversation, admission } = attempt;
  const member = admission?.member ?? { name: "", timezone: "UTC" };
  return {
    conversation,
    id: attempt.responseId,
    requestId: attempt.requestId,
    request: attempt.request,
    caller: getTurnCaller(attempt),
    member,
    timezone: getTimezoneOverride(attempt) ?? member.timezone,
    model: admission?.model ?? null,
    integrations: admission?.integrations ?? { specialistIds: [], appIds: [] },
    references: getAvailableReferences(attempt),
    signal: attempt.controller.signal,
    showPart() {},
  };
}
