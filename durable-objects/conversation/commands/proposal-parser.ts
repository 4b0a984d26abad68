import { z } from "zod";
import { weekdayNames } from "../../../shared/api/reminders/schedule.ts";
import { toZonedDateTime } from "../../../shared/utilities/local-time.ts";
import { changeSetCreateTool, taskCreateTool, taskUpdateTool } from "../assistant/proposals.ts";
import { executeWorkspaceOperation } from "../assistant/workspace.ts";
import { type CommandPlan, createToolCallPlan, defineTool, type ToolCallPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { normalizeStatement } from "./command-parser.ts";
import { MAX_QUESTION_OPTIONS, planCallByName, planTaskCall, stripQuotes, TASK_CODE } from "./name-resolution.ts";

const withReview = (plan: ToolCallPlan): ToolCallPlan => ({ ...plan, review: true });

const planTaskCreation = (project: string, input: { title: string }) =>
  planCallByName(project, [{ kind: "project", tool: taskCreateTool.name, field: "project_id", input, review: true }]);

export const projectChooseTool = defineTool({
  name: "project_choose",
  label: "Choose a Project",
  effect: "read",
  input: z.object({ title: z.string() }),
  async run(turn, { input, answer }) {
    if (answer) return { result: null, summary: "Got your answer", next: planTaskCreation(answer, input) };
    const { items } = await executeWorkspaceOperation(turn, "project.list", { limit: 100 });
    const [firstProject, ...otherProjects] = items.filter(({ access }) => access !== "viewer");
    if (!firstProject)
      return { result: null, summary: "There is no Project that you can add a Task to.", failed: true };
    if (otherProjects.length === 0)
      return {
        result: null,
        summary: `Found ${firstProject.name}`,
        next: withReview(createToolCallPlan(taskCreateTool, { ...input, project_id: firstProject.key })),
      };
    const options = [firstProject, ...otherProjects]
      .slice(0, MAX_QUESTION_OPTIONS)
      .map(({ key, name }) => ({ id: key, label: name }));
    return {
      result: null,
      summary: "Several Projects",
      question: { prompt: "Which Project is it for?", options, allowFreeText: true },
    };
  },
});

function parseCreateCommand(turn: TurnContext, statement: string): CommandPlan | undefined {
  const createPattern =
    /^(?:create|add|make|open|file|new) (?:an? )?(?:new )?(?:task|ticket|issue|to-?do)\b(?: (?:in|for) (?:project )?([^:"“]+?)(?=:| (?:called|named|titled|to)\b| ["“]))?:? ?(?:(?:called|named|titled|to|for|about):? )?(.*)$/i;
  const [matchedText, leadingProject, argumentText = ""] = createPattern.exec(statement) ?? [];
  if (!matchedText) return undefined;
  const trailingProjectMatch =
    /^(["“].+["”]) (?:in|to) (?:the )?(?:project )?(.+)$|^(.+) in (?:project (.+)|the (.+) project)$/i.exec(
      argumentText,
    ) ?? /^(.+) in ([A-Z][A-Z\d]{1,7})$/.exec(argumentText);
  const [rawTitle = argumentText, project = leadingProject] = trailingProjectMatch?.slice(1).filter(Boolean) ?? [];
  const title = stripQuotes(rawTitle);
  if (!title) return { reply: "What should the Task be called? Try “Create a task called Review the launch copy”." };
  const input = { title: title.charAt(0).toUpperCase() + title.slice(1) };
  if (project) return planTaskCreation(project, input);
  const referencedProjectKey = turn.references.find(({ kind }) => kind === "project")?.locator;
  return referencedProjectKey
    ? withReview(createToolCallPlan(taskCreateTool, { ...input, project_id: referencedProjectKey }))
    : createToolCallPlan(projectChooseTool, input);
}

const WEEKDAYS = weekdayNames.map((name) => name.toLowerCase());

/** Matches an ISO date, "today", "tomorrow" or a weekday. */
const DAY_PATTERN = String.raw`\d{4}-\d\d-\d\d|today|tomorrow|${WEEKDAYS.join("|")}`;

/**
 * Returns the ISO date that `text` names in the turn's timezone. A weekday resolves to its next occurrence, and a week
 * to its last day.
 */
export function parseDayPhrase(text: string, { conversation, timezone }: TurnContext): string | undefined {
  const today = toZonedDateTime(conversation.now(), timezone).toPlainDate();
  const daysUntilSunday = 7 - today.dayOfWeek;
  const dayOffsets = {
    today: 0,
    tomorrow: 1,
    "this week": daysUntilSunday,
    "next week": daysUntilSunday + 7,
    ...Object.fromEntries(WEEKDAYS.map((name, index) => [name, (daysUntilSunday + index + 1) % 7])),
  };
  const match = Object.entries(dayOffsets).find(([phrase]) => text.toLowerCase().includes(phrase));
  return match && today.add({ days: match[1] }).toString();
}

const CODE_PATTERN = `(${TASK_CODE.source})`;

function parseEditCommand(
  turn: TurnContext,
  statement: string,
): [tasks: string, fields: Record<string, unknown>] | undefined {
  const toDueDateFields = (day: string) => ({ due_on: parseDayPhrase(day, turn) ?? day });
  const editPatterns: [RegExp, (value: string) => Record<string, unknown>][] = [
    [
      new RegExp(`^(?:(?:re)?assign|give(?= ${TASK_CODE.source} )) (.+) to (.+)$`, "i"),
      (name) => ({ assignee: /^(me|myself)$/i.test(name) ? "me" : name.replace(/^@/, "") }),
    ],
    [/^unassign (.+)()$/i, () => ({ assignee: null })],
    [/^(?:set|change) (?:the )?priority (?:of|on|for) (.+) to (\w+)$/i, (level) => ({ priority: level.toLowerCase() })],
    [
      /^(?:set|change|make) (.+?)(?:'s)? (?:priority to |to |(?=\w+ priority$))(urgent|high|medium|low)(?: priority)?$/i,
      (level) => ({ priority: level.toLowerCase() }),
    ],
    [new RegExp(`^(?:make|mark) ${CODE_PATTERN} (?:as )?(urgent)$`, "i"), () => ({ priority: "urgent" })],
    [new RegExp(`^(?:set|change) (?:the )?due date (?:of|on|for) (.+) to (${DAY_PATTERN})$`, "i"), toDueDateFields],
    [
      new RegExp(`^(?:set |make |change )?${CODE_PATTERN}(?:'s| is)? due (?:date to |on |by )?(${DAY_PATTERN})$`, "i"),
      toDueDateFields,
    ],
    // A statement such as "I finished ASG-1" is not a command, but most likely implies a move to Done.
    [
      new RegExp(
        `^(?:I(?:'ve| have)? (?:just )?(?:finished|completed) |(?=\\S+ is ))${CODE_PATTERN}(?: is (?:done|finished|complete))?()$`,
        "i",
      ),
      () => ({ status: "Done" }),
    ],
    [new RegExp(`^${CODE_PATTERN} (?:to|->|→) (.+)$`, "i"), (status) => ({ status })],
    [/^rename (.+?) to (.+)$/i, (title) => ({ title: stripQuotes(title) })],
    [
      new RegExp(
        `^(?:move|mark|set) ((?:${TASK_CODE.source}(?:,? and |, | & | ))+${TASK_CODE.source}) (?:to|as) (.+)$`,
        "i",
      ),
      (status) => ({ status }),
    ],
  ];
  for (const [pattern, toFields] of editPatterns) {
    const [, taskText, value = ""] = pattern.exec(statement) ?? [];
    if (taskText) return [taskText, toFields(value)];
  }
  return undefined;
}

/** Parses edits and Task creation without a model. Each change is proposed for the member's approval. */
export function parseProposalCommand(turn: TurnContext, text: string): CommandPlan | undefined {
  const statement = normalizeStatement(text);
  if (!statement) return undefined;
  const [taskText, fields] = parseEditCommand(turn, statement) ?? [];
  if (!taskText) return parseCreateCommand(turn, statement);
  const referencedCodes = /^(these|them)( tasks)?$/i.test(taskText)
    ? turn.references.filter(({ kind }) => kind === "task").map(({ locator }) => locator)
    : undefined;
  const codes = referencedCodes ?? taskText.match(new RegExp(TASK_CODE, "gi")) ?? [];
  if (codes.length > 1)
    return withReview(createToolCallPlan(changeSetCreateTool, { changes: codes.map((task) => ({ task, ...fields })) }));
  return planTaskCall(turn, taskText, { tool: taskUpdateTool.name, input: fields, review: true });
}
