import { z } from "zod";
import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import { reminderLimits } from "../../../shared/api/reminders/limits.ts";
import { formatRecurrence, isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import { type Reminder, reminderInputSchema } from "../../../shared/api/reminders/schemas.ts";
import { escapeMarkdown, formatCount } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { formatFullDateTime } from "../calendar.ts";
import { extractPoliteCommand } from "../commands/command-parser.ts";
import { settleLocalKey } from "../local-idempotency.ts";
import { findMessageById } from "../messages/store.ts";
import type { AssistantPlugin } from "../plugin.ts";
import { getPreferences } from "../preferences/store.ts";
import { createToolCallPlan, defineTool, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { createReminder } from "./lifecycle.ts";
import { listReminders, toReminderPart } from "./store.ts";
import {
  parseSchedulePhrase,
  type ReminderSchedule,
  splitReminderRequest,
  type TimeParseContext,
} from "./time-parser.ts";

const MAX_LISTED_REMINDERS = 20;
const CREATE_REQUEST =
  /^(?:please,? )?(?:((?:today|tomorrow|tonight|on|at|in|next|every)\b[\w :]{0,40}?),? )?(?:\/remind(?: me)?|remind me|(?:set|add|create) a reminder(?: for)?)\b[,:]?(.*)$/is;
/** "Remind me what we decided" asks for an answer, not for a reminder. */
const QUESTION = /^\s*(?:again,? )?(?:(?:of|about) )?(?:what|who|whose|how|why|where|which|when|whether|if)\b|\?$/i;
const LIST_REQUEST =
  /^(?:\/reminders|(?:(?:please )?(?:list|show)(?: me)? |what (?:are )?)?(?:my )?reminders(?: do I have)?[.?]?)$/i;

function createTimeParseContext({ conversation, timezone }: TurnContext, now: number): TimeParseContext {
  const { workday_start, workweek } = getPreferences(conversation);
  return { now, timezone, defaultTime: workday_start, workweek };
}

/**
 * A relative time such as "in ten minutes" is measured from the message's creation, regardless of time spent queued or
 * awaiting approval.
 */
const getRequestTime = ({ conversation, requestId }: TurnContext) =>
  findMessageById(conversation, requestId)?.createdAt ?? conversation.now();

function formatSchedule({ due_at, timezone, repeat }: Pick<Reminder, "due_at" | "timezone" | "repeat">): string {
  const nextDueText = `${formatFullDateTime(Date.parse(due_at), timezone)} (${timezone})`;
  return repeat ? `${formatRecurrence(repeat)}, next on ${nextDueText}` : nextDueText;
}

const buildReminderInput = (turn: TurnContext, title: string, { dueAt, repeat }: ReminderSchedule) =>
  parseInput(reminderInputSchema, { title, due_at: formatTimestamp(dueAt), timezone: turn.timezone, repeat });

const setReminder = (turn: TurnContext, key: string, title: string, schedule: ReminderSchedule) =>
  runIdempotently(turn.conversation, key, null, (): ToolOutcome => {
    const reminder = createReminder(turn.conversation, buildReminderInput(turn, title, schedule));
    const dueText = formatSchedule(reminder);
    return {
      result: { id: reminder.id, title: reminder.title, due: dueText },
      summary: `Set a reminder for ${dueText}`,
      answer: `Reminder set for ${dueText}: ${escapeMarkdown(reminder.title)}`,
      parts: [toReminderPart(reminder)],
    };
  });

function createQuestionOutcome(prompt: string, choices: string[] = []): ToolOutcome {
  const options = choices.map((label) => ({ id: label, label }));
  return { result: null, summary: prompt, question: { prompt, options, allowFreeText: true } };
}

const reminderRequestTool = defineTool({
  name: "reminder_request",
  label: "Set reminder",
  effect: "write",
  input: z.object({ text: z.string().max(2 * reminderLimits.titleChars, "That is too long for a reminder") }),
  async run(turn, { key, input, answer }) {
    const timeContext = createTimeParseContext(turn, answer ? turn.conversation.now() : getRequestTime(turn));
    const { title, when: phrase } = await splitReminderRequest(input.text, timeContext);
    if (!title) {
      const advice = "Say what to remind you of, as in “Remind me tomorrow at 9 to call Ana”.";
      return { result: advice, summary: "No reminder was set", answer: advice, failed: true, shouldDeferToModel: true };
    }
    // "Remind me about the launch" may be a question about the launch, so the model handles it.
    if (!phrase && !answer && turn.model && /^\s*(?:of|about) /i.test(input.text)) {
      return { result: null, summary: "No reminder was set", shouldDeferToModel: true };
    }
    const schedule = await parseSchedulePhrase(answer ?? phrase, timeContext);
    if (schedule && schedule.dueAt > timeContext.now) return setReminder(turn, key, title, schedule);
    const unparsedNotice = "I can set one time, or repeat on days of the week. ";
    const problem = schedule ? "That time has passed. " : (answer ?? phrase) ? unparsedNotice : "";
    return createQuestionOutcome(`${problem}When should I remind you?`, [
      "In 1 hour",
      "Tomorrow morning",
      "Next Monday",
    ]);
  },
  settle: settleLocalKey,
});

async function requireFutureSchedule(turn: TurnContext, phrase: string): Promise<ReminderSchedule> {
  const timeContext = createTimeParseContext(turn, getRequestTime(turn));
  const schedule = await parseSchedulePhrase(phrase, timeContext);
  if (!schedule) throw createInvalidRequestError("That is not a time I can read. Use a form such as 2030-01-31 14:00.");
  if (schedule.dueAt <= timeContext.now) throw createInvalidRequestError("That time has passed.");
  return schedule;
}

const reminderCreateTool = defineTool({
  name: "reminder_create",
  label: "Set reminder",
  description: "Set a private reminder for the member. They approve it first.",
  effect: "write",
  input: z.object({
    title: z.string().trim().min(1).max(reminderLimits.titleChars),
    when: z
      .string()
      .max(200)
      .describe("In English and local time: 2030-01-31 14:00, in 2 hours, every Monday at 09:00"),
  }),
  async review(turn, { input }) {
    const dueText = formatSchedule(
      buildReminderInput(turn, input.title, await requireFutureSchedule(turn, input.when)),
    );
    return { title: `Set a reminder for ${dueText}`, body: input.title };
  },
  run: async (turn, { key, input }) =>
    setReminder(turn, key, input.title, await requireFutureSchedule(turn, input.when)),
  settle: settleLocalKey,
});

const reminderListTool = defineTool({
  name: "reminder_list",
  label: "List reminders",
  description: "List the member's open reminders, soonest first.",
  effect: "read",
  input: z.object({}),
  isIndirect: true,
  run({ conversation }) {
    const openReminders = listReminders(conversation, MAX_LISTED_REMINDERS + 1).items.filter(isReminderOpen);
    const listedReminders = openReminders
      .slice(0, MAX_LISTED_REMINDERS)
      .map((reminder) => ({ title: reminder.title, state: reminder.state, due: formatSchedule(reminder) }));
    const isTruncated = openReminders.length > MAX_LISTED_REMINDERS;
    const lines = listedReminders.map(
      ({ title, state, due: dueText }) => `- ${escapeMarkdown(title)}: ${dueText}, ${state}`,
    );
    return {
      result: { reminders: listedReminders, more: isTruncated },
      summary: formatCount(listedReminders.length, "open reminder"),
      answer:
        (lines.join("\n") || "You have no open reminders.") + (isTruncated ? "\n\nMore are under Reminders." : ""),
      count: listedReminders.length,
      truncated: isTruncated,
    };
  },
});

export const remindersPlugin: AssistantPlugin = {
  tools: [reminderRequestTool, reminderCreateTool, reminderListTool],
  examples: ["Remind me tomorrow at 9 to call Ana"],
  parseCommand(turn, message) {
    const text = (!turn.model && extractPoliteCommand(message)) || message;
    if (LIST_REQUEST.test(text)) return createToolCallPlan(reminderListTool, {});
    const [, leadingPhrase = "", remainder] = CREATE_REQUEST.exec(text) ?? [];
    if (remainder === undefined || QUESTION.test(remainder) || /\b(?:not|never|don)\b/i.test(leadingPhrase))
      return undefined;
    return createToolCallPlan(reminderRequestTool, { text: leadingPhrase + remainder });
  },
};
