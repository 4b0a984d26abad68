import { evidenceCollectionCreateTool } from "../assistant/evidence.ts";
import {
  activityListTool,
  documentGetTool,
  documentListTool,
  projectListTool,
  taskGetTool,
  taskListTool,
} from "../assistant/reads.ts";
import { searchTool } from "../assistant/search.ts";
import { recallHistoryTool } from "../memory/recall.ts";
import type { CommandPlan } from "../tool.ts";
import { createToolCallPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import {
  isPronoun,
  type LookupTarget,
  normalizeEntityName,
  planCallByName,
  planTaskCall,
  TASK_CODE,
} from "./name-resolution.ts";
import { myWorkTool, projectGetTool, taskClarifyTool } from "./overviews.ts";
import { parseDayPhrase } from "./proposal-parser.ts";

interface QueryMatch {
  turn: TurnContext;
  question: string;
  /** The part of the question that the pattern matched. */
  matchedText: string;
  /** The first non-empty capture group, or an empty string. */
  subject: string;
}

/** A pattern for one kind of question, and a function that plans the calls to answer it. */
interface QueryPattern {
  pattern: RegExp;
  buildPlan(match: QueryMatch): CommandPlan | undefined;
}

const MAX_TASK_CODES = 5;

const MAX_REFERENCES = 20;

const TASK_NOUN_PATTERN = "(?:tasks?|tickets?|issues?|work|to-?dos?|items?|things?|anything)";

const CODE_PATTERN = String.raw`\b${TASK_CODE.source}\b`;

const CHANGE_VERB =
  /\b(move|set|mark|put|assign|delete|remove|archive|change|update|comment|close|rename|create|add|remind|post|undo)\b/i;

const combinePatterns = (...patterns: string[]) => new RegExp(patterns.join("|"), "i");

/** Plans a Task list, filtered by assignee or Project if `question` specifies one. */
function planTaskList(question: string, input: Record<string, unknown>): CommandPlan {
  const filters = { ...input, ...(/\b(my|mine|(?<!show )me|I)\b/i.test(question) && { assignee: "me" }) };
  const project = /\b(?:in|on) (?!progress|review|me\b|my\b|\w+day$|the (?:last|past))(.+)$/i.exec(question)?.[1];
  return project && !input.status
    ? planCallByName(project, [{ kind: "project", tool: taskListTool.name, field: "project", input: filters }])
    : createToolCallPlan(taskListTool, filters);
}

/**
 * Plans a read of each Task code in the message. Returns undefined if a change verb precedes the code, since that is an
 * unrecognized command.
 */
function planTaskCodeReads({ turn, matchedText }: QueryMatch): CommandPlan | undefined {
  if (CHANGE_VERB.test(matchedText)) return undefined;
  const codes = new Set(turn.request.content.toUpperCase().match(new RegExp(CODE_PATTERN, "gi")));
  return { calls: [...codes].slice(0, MAX_TASK_CODES).map((task) => ({ tool: taskGetTool.name, input: { task } })) };
}

const readTargets: LookupTarget[] = [
  { kind: "task", tool: taskGetTool.name, field: "task" },
  { kind: "project", tool: projectGetTool.name, field: "project" },
  { kind: "document", tool: documentGetTool.name, field: "document_id" },
];

/**
 * Resolves a pronoun such as "this" to the message's references. Projects are used only if `subject` says "project" or
 * all references are Projects.
 */
function planReferenceReads({ turn: { references }, subject }: QueryMatch): CommandPlan | undefined {
  if (!/^(it|this|that|these)\b/i.test(subject)) return undefined;
  const isProjectSubject = /project/i.test(subject) || references.every(({ kind }) => kind === "project");
  const calls = references
    .filter(({ kind }) => (kind === "project") === isProjectSubject)
    .flatMap(({ kind, locator }) => {
      const target = readTargets.find((candidate) => candidate.kind === kind);
      return target ? [{ tool: target.tool, input: { [target.field]: locator } }] : [];
    });
  return calls.length > 0 ? { calls: calls.slice(0, MAX_REFERENCES) } : undefined;
}

/** Plans a read of the Task, Project or Document named by `subject`, with a search as fallback. */
function planNamedRead({ subject }: QueryMatch): CommandPlan | undefined {
  const name = normalizeEntityName(subject);
  if (isPronoun(subject) || name.length < 2) return undefined;
  const explicitTargets = readTargets.filter(({ kind }) =>
    combinePatterns(`^(the )?${kind}\\b`, `\\b${kind}$`).test(subject),
  );
  return planCallByName(subject, explicitTargets.length > 0 ? explicitTargets : readTargets, {
    tool: searchTool.name,
    input: { q: name },
  });
}

const planSubjectRead = (match: QueryMatch) => planReferenceReads(match) ?? planNamedRead(match);

const planActivityList = (name: string) =>
  planCallByName(name, [
    { kind: "project", tool: activityListTool.name, field: "project" },
    { kind: "task", tool: activityListTool.name, field: "task" },
  ]);

/** The first matching pattern wins, so the more specific ones come first. */
export const queryPatterns: Record<string, QueryPattern> = {
  historySearch: {
    pattern: combinePatterns(
      "^(?:(?:what|when) )?(?:did|have) (?:we|I|you) (?:ever |already )?" +
        String.raw`(?:discuss|say|said|talk|decide|mention|write|ask)\w* (?:anything )?(?:about |on |regarding )?(.{2,})`,
      "^(?:search|find|look) (?:in |through )?(?:my|our) (?:history|messages|conversation) (?:for|about) (.+)",
    ),
    buildPlan: ({ subject }) => createToolCallPlan(recallHistoryTool, { query: normalizeEntityName(subject) }),
  },
  evidence: {
    pattern: /^(?:investigate|(?:collect|gather|save|find) evidence (?:about|on|for)) (.{2,})/i,
    buildPlan: ({ subject }) => createToolCallPlan(evidenceCollectionCreateTool, { query: subject }),
  },
  taskGaps: {
    pattern: /^(?:clarify|refine|what is missing (?:from|in|on)) (.+)/i,
    buildPlan: ({ turn, subject }) => planTaskCall(turn, subject, { tool: taskClarifyTool.name }),
  },
  taskCodes: {
    pattern: combinePatterns(`^(?!search|find).*?${CODE_PATTERN}`),
    buildPlan: planTaskCodeReads,
  },
  search: {
    pattern: combinePatterns(
      "^(?:search|find|look up|look for|are there any|is there)(?: (?:the workspace|my work|for|me|all|any|a))*" +
        `(?: (?:${TASK_NOUN_PATTERN}|documents?|docs?) (?:about|on|for|mentioning|matching|with|related to))?` +
        String.raw` (?!.*\b(?:overdue|blocked|stalled)\b)(.{2,})`,
    ),
    buildPlan: ({ subject }) =>
      createToolCallPlan(searchTool, { q: subject.replace(/^["'“‘]|["'”’]$/g, "").padEnd(2) }),
  },
  overdue: {
    pattern: /\b(?:overdue|past due|running late|behind schedule)\b/i,
    buildPlan: ({ question }) => planTaskList(question, { view: "overdue" }),
  },
  blocked: {
    pattern: /\b(?:blocked|blockers?|blocking (?:me|us)|waiting on)\b/i,
    buildPlan: ({ question }) => planTaskList(question, { view: "blocked" }),
  },
  stalled: {
    pattern: /\b(?:stalled|stale|stuck|idle)\b/i,
    buildPlan: ({ question }) => planTaskList(question, { view: "stalled" }),
  },
  due: {
    pattern: /\b(?:due|deadlines?|coming up|upcoming)\b/i,
    buildPlan: ({ question, turn }) => planTaskList(question, { view: "due", due_by: parseDayPhrase(question, turn) }),
  },
  finished: {
    pattern: combinePatterns(
      String.raw`\b(?:did|have) (?:I|we) (?:finish|complete|close|ship|get done|done)`,
      String.raw`\b(?:finished|completed|done) ${TASK_NOUN_PATTERN}`,
      String.raw`\b(?:is|was|got|been) (?:done|finished|completed)\b`,
    ),
    buildPlan: ({ question }) => planTaskList(question, { view: "finished" }),
  },
  byStatus: {
    pattern: /\b(in progress|in review)\b/i,
    buildPlan: ({ question, subject }) => planTaskList(question, { status: subject }),
  },
  notStarted: {
    pattern:
      /\b(?:in|on) the (backlog)$|\b(backlog|todo) (?:tasks|tickets|issues)$|^(?:show|list)(?: me)? the (backlog)$/i,
    buildPlan: ({ question, subject }) => planTaskList(question, { status: subject }),
  },
  byPriority: {
    pattern: combinePatterns(
      String.raw`\b(?:(high|medium|low)(?:est)?[- ]priority|urgent (?=${TASK_NOUN_PATTERN})|(?:is|are|anything) urgent$)`,
    ),
    buildPlan: ({ question, subject }) => planTaskList(question, { priority: subject.toLowerCase() || "urgent" }),
  },
  documents: {
    pattern: /^(?:show|list|what|which)\b.*\b(?:documents|docs)(?: (?:do (?:we|I) have|are there|exist))?$/i,
    buildPlan: () => createToolCallPlan(documentListTool, {}),
  },
  unassigned: {
    pattern: /\bunassigned\b/i,
    buildPlan: ({ question }) => planTaskList(question, { assignee: "none" }),
  },
  myWork: {
    pattern: combinePatterns(
      String.raw`\b(?:should|shall|do|can|must) I (?:be )?(?:work|do\b|doing|focus|start|tackle|pick|prioriti[sz]e|have|need)`,
      String.raw`\bmy (?:(?:open|active|current|assigned|top) )?(?:${TASK_NOUN_PATTERN}|day|plate|priorit|agenda|focus|list)`,
      String.raw`\b(?:assigned to me|am I working on|what is next|what next|to work on|today's ${TASK_NOUN_PATTERN})`,
    ),
    buildPlan: () => createToolCallPlan(myWorkTool, {}),
  },
  projects: {
    pattern: combinePatterns(
      String.raw`\bprojects\b`,
      "^(?:project |give me an? |what is the )?(?:summary|overview|status)$",
      "^how many (?:open )?tasks(?: are (?:open|there|left))?$",
    ),
    buildPlan: () => createToolCallPlan(projectListTool, {}),
  },
  activity: {
    pattern: combinePatterns(
      String.raw`\b(?:happen(?:ed|ing)|changed|(?:what is|anything) new|catch me up|did I miss|^activity` +
        "|summari[sz]e (?:my|the|this|last) week" +
        String.raw`|(?:recent(?:ly)?|latest) (?:activity|changes|updates)|(?:any|recent) (?:news|updates))\b` +
        String.raw`(?:.*?\b(?:in|on|to|with) (?!the (?:last|past|workspace))(.+))?`,
    ),
    buildPlan: ({ subject }) => (subject ? planActivityList(subject) : createToolCallPlan(activityListTool, {})),
  },
  byAssignee: {
    pattern: /^what is (.+) working on$|\bassigned to (.+)|^(?:show|list)(?: me)? (.+)'s (?:tasks|work)$/i,
    buildPlan: ({ subject }) =>
      planCallByName(subject, [{ kind: "member", tool: taskListTool.name, field: "assignee" }]),
  },
  openTasks: {
    pattern:
      /^(?:(?:show|list|what|which)\b.*\b|open |all )?(?:tasks|tickets|issues)(?: are(?: there| open)?)?(?: (?:in|on) .+)?$/i,
    buildPlan: ({ question }) => planTaskList(question, {}),
  },
  entityDetails: {
    pattern: combinePatterns(
      "^(?:explain|describe|summari[sz]e|open|read|show(?: me)?|tell me(?: more)? about" +
        "|(?:what is |give me )?(?:the |an? )?(?:status|state|summary|overview|details) (?:of|on|for)" +
        "|what (?:do we know|does .+ say) about|how is|where is|who (?:owns|is working on)|what is)" +
        " (.+?)(?: about| going| doing)?$",
    ),
    buildPlan: planSubjectRead,
  },
  readiness: {
    pattern: /^is (.+) (?:ready|on track)\b/i,
    buildPlan: planSubjectRead,
  },
};
