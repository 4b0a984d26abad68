import { filterPartsByType } from "../../../shared/api/discuss/parts.ts";
import { operationUndoTool, taskCommentCreateTool } from "../assistant/changes.ts";
import { taskUpdateTool } from "../assistant/proposals.ts";
import { taskGetTool } from "../assistant/reads.ts";
import { listMessagesBefore } from "../messages/pages.ts";
import { findMessageById } from "../messages/store.ts";
import { type CommandPlan, createToolCallPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { isPronoun, isTaskCode, planTaskCall, stripQuotes, TASK_CODE } from "./name-resolution.ts";

// Each pattern is anchored to a verb at the start of the message, so a question, a negation or a quotation never
// matches.

const MAX_COMMAND_CHARS = 600;
const UNDO_LOOKBACK_MESSAGES = 40;

const stripPolitePrefix = (text: string) =>
  text.replace(
    /^(?:(?:ok(?:ay)?|now|hey|hi|hello|please|pls|kindly|discuss|go ahead and|let['’]s|I(?: want| need| would like|['’]d like) you to)[,!]?\s+)+/i,
    "",
  );

/**
 * Extracts the command from a request such as "Can you move ASG-1 to Done?". After a colon, the question mark is
 * retained as part of a comment's text.
 */
export function extractPoliteCommand(text: string): string | undefined {
  const [, command] = /^(?:can|could|would|will) you\s+(.+)$/is.exec(stripPolitePrefix(text)) ?? [];
  return command?.includes(":") ? command : command?.replace(/(?:,? please)?\?$/i, "");
}

/**
 * Returns `text` without polite phrases and final punctuation, or undefined if it is too long, has several lines or is
 * a question.
 */
export function normalizeStatement(text: string): string | undefined {
  if (text.length > MAX_COMMAND_CHARS || /[\n?？]/.test(text)) return undefined;
  return stripPolitePrefix(text.replace(/\s+/g, " ")).replace(
    /(?:,? (?:please|pls|thanks|thank you|now))*[.! ]*$/i,
    "",
  );
}

const CODE_PATTERN = `[#@]?${TASK_CODE.source}`;
const DESTINATION_PATTERN = "(?:back |over )?(?:to|into|as|->|→)";

const movePatterns = [
  `(?:set|change|update) (?:the )?status (?:of|on|for) (.+) to (?!do$)(.+)`,
  `(?:set|change|update) (.+?)(?:'s|’s)? status to (.+)`,
  `(?:move|set|change|mark|put|transition|switch|update) (?:task )?(${CODE_PATTERN}) (?:from .+? )?${DESTINATION_PATTERN} (.+)`,
  `(?:move|set|mark|put) (?:task )?(${CODE_PATTERN}) (.+)`,
  `(?:move|mark|set|put|transition) (.+?)(?: back)? (?:to|into|as) (?!.* (?:to|into|as) (?!do$))(?!do$)(.+)`,
  `mark (.+) (done)`,
].map((pattern) => new RegExp(`^${pattern}$`, "i"));

function extractStatusLabel(text: string): string {
  const label = stripQuotes(text.replace(/^(?:the |status )+| (?:column|status|state|lane)$/gi, ""));
  return label.replace(/^in (?!progress|review)(?:the )?/i, "");
}

const statusByVerb: Record<string, string> = { start: "In Progress", reopen: "Todo", cancel: "Cancelled" };

function parseMoveCommand(turn: TurnContext, statement: string, needsReview?: boolean): CommandPlan | undefined {
  const verbPattern = `^(complete|finish|close|start|reopen|cancel) (?:task |work(?:ing)? on )?(${CODE_PATTERN})$`;
  const [, verb = "", verbTaskCode] = new RegExp(verbPattern, "i").exec(statement) ?? [];
  const [, task = verbTaskCode, status = statusByVerb[verb.toLowerCase()] ?? "Done"] =
    movePatterns.map((pattern) => pattern.exec(statement)).find(Boolean) ?? [];
  const hasMultipleTasks = (task?.match(new RegExp(TASK_CODE, "gi"))?.length ?? 0) > 1 || TASK_CODE.test(status);
  if (
    !task ||
    hasMultipleTasks ||
    /\b(not|never|nothing|except|unless|if|when|after|once)\b/i.test(status) ||
    /^(no|none|nothing|all|every\w*|a reminder)\b/i.test(task)
  )
    return undefined;
  return planTaskCall(turn, task, {
    tool: taskUpdateTool.name,
    input: { status: extractStatusLabel(status) },
    review: needsReview,
  });
}

const COMMENT_PREFIX =
  /^(?:comment|(?:add|post|leave|write|put)\s+(?:a\s+|this\s+)?(?:comment|note))\s+(?:(?:on|to|for)\s+)?/i;
const BODY_SEPARATOR_PATTERN = String.raw`(?:\s*[:：]|,?\s+(?:saying|that says|to say|with the text):?\s|\s+[-–—]\s|\s*\n|\s+(?=["“]))\s*`;
const COMMENT_BY_CODE = new RegExp(
  `^(?:task )?(${CODE_PATTERN})(?:(?:${BODY_SEPARATOR_PATTERN}|\\s+that\\s+)(.*)|\\.?)$`,
  "is",
);
const COMMENT_BY_NAME = new RegExp(`^(["“][^"”\\n]{1,500}["”]|[^\\n:?]{1,200}?)${BODY_SEPARATOR_PATTERN}(.*)$`, "is");
const COMMENT_BODY_FIRST = /^["“](.+)["”] (?:on|to) ([^\n?]{1,200}?)\.?$/is;

function parseCommentCommand(turn: TurnContext, text: string, needsReview?: boolean): CommandPlan | undefined {
  const command = stripPolitePrefix(text);
  if (!COMMENT_PREFIX.test(command)) return undefined;
  const argumentText = command.replace(COMMENT_PREFIX, "");
  const [, leadingBody, trailingTask] = COMMENT_BODY_FIRST.exec(argumentText) ?? [];
  const [, task = trailingTask, rawBody = leadingBody ?? ""] =
    COMMENT_BY_CODE.exec(argumentText) ?? (trailingTask ? [] : COMMENT_BY_NAME.exec(argumentText)) ?? [];
  if (!task) return undefined;
  const body = rawBody.trim().replace(/^["“]([^"“”]*)["”]\.?$/s, "$1") || undefined;
  // "Comment on the launch: is it ready?" may ask for an opinion, and a comment cannot be undone, so it requires
  // approval.
  const isPossibleQuestion = !TASK_CODE.test(task) && turn.model !== null && body?.endsWith("?");
  return planTaskCall(turn, task, {
    tool: taskCommentCreateTool.name,
    input: { body },
    review: needsReview || isPossibleQuestion,
  });
}

function parseUndoCommand(
  { conversation, requestId }: TurnContext,
  statement: string,
  needsReview?: boolean,
): CommandPlan | undefined {
  const [, operation_id] = /^\/undo (op_\w+)$/i.exec(statement) ?? [];
  if (operation_id && !needsReview) return createToolCallPlan(operationUndoTool, { operation_id });
  const objectPattern = `(?: (?:it|that|this|(?:the |my |that )?(?:last |latest )?(?:status )?(?:change|move|action|one)))?(?: (?:(?:of|on|to) )?(${CODE_PATTERN}))?`;
  const [matchedText, code] = new RegExp(`^(?:/?undo|revert)${objectPattern}$`, "i").exec(statement) ?? [];
  if (!matchedText) return undefined;
  if (needsReview) {
    // An undo has no approval card, so the command is offered as a suggestion instead.
    return { reply: "Yes. Tell me to, and I will.", parts: [{ type: "suggestions", suggestions: [statement] }] };
  }

  const matchesTaskCode = ({ summary }: { summary: string }) =>
    !code || new RegExp(`\\b${code.replace(/^[#@]/, "")}\\b`, "i").test(summary);
  const latestReceipts = listMessagesBefore(
    conversation,
    findMessageById(conversation, requestId)?.sequence,
    UNDO_LOOKBACK_MESSAGES,
  )
    .map(({ parts }) =>
      filterPartsByType(parts, "operation_receipts").flatMap(({ receipts }) => receipts.filter(matchesTaskCode)),
    )
    .findLast((receipts) => receipts.length > 0);
  if (!latestReceipts) return { reply: "I see no recent change of mine to undo." };
  const reversibleReceipts = latestReceipts.filter((receipt) => receipt.reversible);
  const receiptsToUndo = reversibleReceipts.length > 0 ? reversibleReceipts : latestReceipts.slice(-1);
  return {
    calls: receiptsToUndo.flatMap(({ operation_id }) => createToolCallPlan(operationUndoTool, { operation_id }).calls),
  };
}

/**
 * Parses the commands that bypass the model even when one is connected. If `needsReview` is set, a change waits for
 * approval.
 */
export function parseWorkCommand(turn: TurnContext, text: string, needsReview?: boolean): CommandPlan | undefined {
  const code = text.replace(/^[#@]|[.?!]$/g, "");
  if (isTaskCode(code)) return createToolCallPlan(taskGetTool, { task: code.toUpperCase() });
  const statement = normalizeStatement(text);
  const plan =
    parseCommentCommand(turn, text, needsReview) ??
    (statement
      ? (parseUndoCommand(turn, statement, needsReview) ?? parseMoveCommand(turn, statement, needsReview))
      : undefined);
  const isTaskAmbiguous =
    !plan && !turn.model && isPronoun(/^(?:move|mark|set) (.+?) (?:to|as) /i.exec(statement ?? "")?.[1] ?? "");
  return isTaskAmbiguous
    ? { reply: "Which Task do you mean? Give its code or name, as in “Move ASG-1 to Done”." }
    : plan;
}
