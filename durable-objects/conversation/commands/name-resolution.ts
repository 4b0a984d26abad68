import { z } from "zod";
import type { LookupCandidate } from "../../../shared/api/search/schemas.ts";
import { escapeMarkdown, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { executeWorkspaceOperation } from "../assistant/workspace.ts";
import { createToolCallPlan, defineTool, type ToolCallPlan, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";

export const MAX_QUESTION_OPTIONS = 7;
const entityKinds = ["task", "project", "document", "member", "status"] as const;
type EntityKind = (typeof entityKinds)[number];

const kindLabels: Record<EntityKind, string> = {
  task: "Task",
  project: "Project",
  document: "Document",
  member: "member",
  status: "status",
};

/**
 * Describes how to use a resolved entity: the `tool` to call, and the input `field` that receives the entity's locator.
 */
const lookupTargetSchema = z.object({
  kind: z.enum(entityKinds),
  tool: z.string(),
  field: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  review: z.boolean().optional(),
});
export type LookupTarget = z.input<typeof lookupTargetSchema>;

export const TASK_CODE = /[a-z][a-z\d]{1,7}-\d{1,9}/i;
const EXACT_TASK_CODE = new RegExp(`^${TASK_CODE.source}$`, "i");

export const isTaskCode = (text: string) => EXACT_TASK_CODE.test(text);

const createTargetPlan = ({ tool, field, input, review }: LookupTarget, locator: string): ToolCallPlan => ({
  calls: [{ tool, input: { ...input, [field]: locator } }],
  review,
});

function toQuestionOption({ locator, label, hint }: LookupCandidate, { kind }: LookupTarget) {
  return {
    id: locator,
    label: truncateWithEllipsis(
      kind === "task" ? `${locator} ${label}` : [label, hint].filter(Boolean).join(" · "),
      200,
    ),
  };
}

function createNoMatchOutcome(kindLabel: string, name: string): ToolOutcome {
  return {
    result: null,
    summary: "No match",
    answer: `I can't find a ${kindLabel} called “${escapeMarkdown(name)}”.`,
    failed: true,
    shouldDeferToModel: true,
  };
}

/** Resolves a name to one entity, and asks the member to choose if several match. */
export const findByNameTool = defineTool({
  name: "lookup",
  label: "Find by name",
  effect: "read",
  input: z.object({
    query: z.string(),
    uses: z.array(lookupTargetSchema),
    otherwise: z.object({ tool: z.string(), input: z.unknown() }).optional(),
  }),
  async run(turn, { input: { query, uses: targets, otherwise: fallbackCall }, answer }) {
    // Check the status first: "Move on to the next topic" names no status, so the member must not be asked to choose a
    // Task.
    const status = targets[0]?.input.status;
    if (
      typeof status === "string" &&
      (await executeWorkspaceOperation(turn, "lookup", { kind: "status", query: status })).match === "missing"
    ) {
      return createNoMatchOutcome("status", status);
    }
    const lookups = await Promise.all(
      targets.map(({ kind }) => executeWorkspaceOperation(turn, "lookup", { kind, query })),
    );
    const matches = targets.flatMap((target, index) =>
      (lookups[index]?.candidates ?? []).map((candidate) => ({ target, candidate })),
    );
    const exactMatches = matches.filter(({ candidate }) =>
      [candidate.label, candidate.locator].some((text) => text.toLowerCase() === query.toLowerCase()),
    );
    const bestMatches = exactMatches.length > 0 ? exactMatches : matches;
    const selectedMatches =
      answer === undefined ? bestMatches : matches.filter(({ candidate }) => candidate.locator === answer);
    const [firstMatch] = selectedMatches;
    const kindLabel = targets.map(({ kind }) => kindLabels[kind]).join(" or ");

    if (firstMatch && selectedMatches.length === 1)
      return {
        result: null,
        summary: `Found ${firstMatch.candidate.label}`,
        next: createTargetPlan(firstMatch.target, firstMatch.candidate.locator),
      };
    if (answer !== undefined) return { result: null, summary: "Looked again", next: planCallByName(answer, targets) };
    if (firstMatch) {
      const overflowNotice =
        selectedMatches.length > MAX_QUESTION_OPTIONS
          ? " There are more than these, so you can also type its code or full name."
          : "";
      const options = selectedMatches
        .slice(0, MAX_QUESTION_OPTIONS)
        .map(({ target, candidate }) => toQuestionOption(candidate, target));
      return {
        result: null,
        summary: "Several match",
        question: {
          prompt: `Which ${kindLabel} do you mean by “${query}”?${overflowNotice}`,
          options,
          allowFreeText: true,
        },
      };
    }
    if (fallbackCall) return { result: null, summary: "No match by name", next: { calls: [fallbackCall] } };
    return createNoMatchOutcome(kindLabel, query);
  },
});

export const stripQuotes = (text: string) => text.trim().replace(/^["'“‘`*]+(.*?)["'”’`*]+$/s, "$1");

/** Removes articles, type nouns, `@` or `#` prefixes and quotation marks around a name. */
export const normalizeEntityName = (text: string) =>
  stripQuotes(
    text
      .trim()
      .replace(/^(the\s+)?(task|ticket|issue|project|document|doc)\s+(?=\S)|^the\s+/i, "")
      .replace(/(?<=\S)\s+(task|ticket|issue|project|document)$/i, "")
      .replace(/^[@#]/, ""),
  );

export function planCallByName(
  text: string,
  targets: LookupTarget[],
  fallbackCall?: ToolCallPlan["calls"][number],
): ToolCallPlan {
  const query = normalizeEntityName(text) || text;
  const taskTarget = targets.find(({ kind }) => kind === "task");
  return taskTarget && isTaskCode(query)
    ? createTargetPlan(taskTarget, query.toUpperCase())
    : createToolCallPlan(findByNameTool, { query, uses: targets, otherwise: fallbackCall });
}

export const isPronoun = (text: string) => /^(it|(this|that)(\s+(task|ticket|issue|one))?)$/i.test(text.trim());

/** Returns the code of the Task that the message references or was sent from, if there is exactly one. */
function getReferencedTaskCode({ references }: TurnContext): string | undefined {
  const codes = new Set(references.filter(({ kind }) => kind === "task").map(({ locator }) => locator));
  return codes.size === 1 ? [...codes][0] : undefined;
}

/** Plans a call on the Task named by `taskText`. An @ reference with the same title takes precedence over a lookup. */
export function planTaskCall(
  turn: TurnContext,
  taskText: string,
  target: Omit<LookupTarget, "kind" | "field">,
): ToolCallPlan | undefined {
  const matchingReference = turn.references.find(
    ({ kind, label }) => kind === "task" && label.toLowerCase() === normalizeEntityName(taskText).toLowerCase(),
  );
  const name = isPronoun(taskText) ? getReferencedTaskCode(turn) : (matchingReference?.locator ?? taskText);
  return name === undefined ? undefined : planCallByName(name, [{ ...target, kind: "task", field: "task" }]);
}
