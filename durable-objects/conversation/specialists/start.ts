import { z } from "zod";
import { discussAgent } from "../../../shared/api/core/caller.ts";
import { createForbiddenError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import { type SpecialistRunPart, specialistIdSchema } from "../../../shared/api/specialists/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import type { ConversationActor } from "../context.ts";
import { settleLocalKey } from "../local-idempotency.ts";
import type { AssistantPlugin } from "../plugin.ts";
import { createToolCallPlan, defineTool, type Tool, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { enqueueSpecialistRun } from "./runner.ts";
import type { SpecialistRunRow } from "./schema.ts";
import {
  initialSpecialistProgress,
  insertSpecialistRun,
  requireRunCapacity,
  SPECIALIST_RUN_ID_PREFIX,
} from "./store.ts";

const startInputSchema = z.object({
  specialist: specialistIdSchema,
  request: z
    .string()
    .max(4 * specialistLimits.instructionChars)
    .describe("What to do, with any Task code or Project name"),
});

/** Only Discuss may start a specialist: a selected Agent has narrower permissions than the specialist would get. */
const canDelegate = (turn: TurnContext) => turn.caller.agent?.id === discussAgent.id;

export function startSpecialistRun(
  conversation: ConversationActor,
  fields: Pick<SpecialistRunRow, "parentRunId" | "definitionId" | "deliveryMode" | "assignment">,
): SpecialistRunRow {
  const now = conversation.now();
  requireRunCapacity(conversation);
  const initialFields = {
    state: "queued",
    summary: "",
    usedCredits: 0,
    createdAt: now,
    updatedAt: now,
    progress: initialSpecialistProgress,
  } as const;
  return enqueueSpecialistRun(
    conversation,
    insertSpecialistRun(conversation, { id: createId(SPECIALIST_RUN_ID_PREFIX, now), ...initialFields, ...fields }),
  );
}

function startRunFromTurn(
  turn: TurnContext,
  { specialist, request }: z.infer<typeof startInputSchema>,
  mode: SpecialistRunRow["deliveryMode"],
): ToolOutcome {
  const { id, state } = startSpecialistRun(turn.conversation, {
    parentRunId: turn.id,
    definitionId: specialist,
    deliveryMode: mode,
    assignment: { request, references: [...turn.references], timezone: turn.timezone },
  });
  const { name } = specialistProfiles[specialist];
  const part: SpecialistRunPart = { type: "specialist_run", id, specialist_run_id: id, specialist_name: name, state };
  return {
    result: `The ${name} has started. It will post its own result later; do not wait for it or guess it.`,
    summary: `Started the ${name}`,
    answer: `The ${name} is on it. You can keep talking; anything it finds will appear here.`,
    parts: [part],
  };
}

const defineStartTool = (mode: SpecialistRunRow["deliveryMode"], metadata: Pick<Tool, "name" | "description">) =>
  defineTool({
    ...metadata,
    label: "Start specialist",
    effect: "delegate",
    input: startInputSchema,
    isIndirect: true,
    isAvailable: (turn) => canDelegate(turn) && turn.integrations.specialistIds.length > 0,
    async run(turn, { key, input }) {
      const { conversation } = turn;
      if (!canDelegate(turn)) throw createForbiddenError("An Agent cannot start a specialist.");
      await getWorkspaceStub(conversation.env, conversation.workspaceId).requireActiveSpecialist({
        definitionId: input.specialist,
      });
      return runIdempotently(conversation, key, null, () => startRunFromTurn(turn, input, mode));
    },
    settle: settleLocalKey,
  });

const specialistRequestTool = defineStartTool("direct", { name: "specialist_request" });

const specialistStartTool = defineStartTool("supporting", {
  name: "specialist_start",
  description: "Start a hired specialist in the background. Only when the member explicitly asks for independent work.",
});

const START_REQUEST = /^(?:please,? )?(?:ask|have|get|run|start|tell|let) (?:the |our )?(.+)$/is;

export const specialistsPlugin: AssistantPlugin = {
  tools: [specialistRequestTool, specialistStartTool],
  parseCommand(_, text) {
    const remainder = START_REQUEST.exec(text)?.[1];
    if (!remainder || text.endsWith("?")) return undefined;
    for (const specialist of specialistIdSchema.options) {
      const name = specialistProfiles[specialist].name.replace(/ Agent$/, "(?: Agent)?");
      const request = new RegExp(`^${name}\\b(?!'s|’s| not\\b)[:,]?(.*)$`, "is").exec(remainder)?.[1]?.trim();
      if (request !== undefined) return createToolCallPlan(specialistRequestTool, { specialist, request });
    }
    return undefined;
  },
  getSystemText(turn) {
    if (!specialistStartTool.isAvailable?.(turn)) return undefined;
    const lines = turn.integrations.specialistIds.map(
      (id) => `- ${id} (${specialistProfiles[id].name}): ${specialistProfiles[id].job}`,
    );
    return `Hired specialists:\n${lines.join("\n")}`;
  },
};
