import { ceremonyLimits } from "../../../shared/api/ceremonies/limits.ts";
import type { OperationArguments } from "../../../shared/api/operations.ts";
import type { CeremonyKind, Preferences } from "../../../shared/api/preferences/schemas.ts";
import { isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import { toTaskReference } from "../../../shared/api/work/entity-references.ts";
import { formatLocalDate, toZonedDateTime } from "../../../shared/utilities/local-time.ts";
import { DAY, formatTimestamp } from "../../../shared/utilities/time.ts";
import { formatTaskLine } from "../assistant/formatting.ts";
import { filterNonEmptySections, formatTitle, type ReportSection } from "../assistant/report.ts";
import { executeWorkspaceOperation, type OperationContext } from "../assistant/workspace.ts";
import { getNextOccurrence } from "../calendar.ts";
import { listReminders } from "../reminders/store.ts";
import { getCeremonyRecurrence } from "./times.ts";

interface BriefContext extends OperationContext {
  preferences: Preferences;
  dueAt: number;
}

const sectionLimit = ceremonyLimits.tasksPerSection;

const toLocalDate = ({ preferences }: BriefContext, time: number) => formatLocalDate(time, preferences.timezone);

/**
 * Builds one section of the member's Tasks per entry of `queriesByHeading`. A Task appears only in the first section
 * that matches it.
 */
async function buildTaskSections(
  context: BriefContext,
  queriesByHeading: Record<string, OperationArguments<"task.list">>,
): Promise<ReportSection[]> {
  const today = toLocalDate(context, context.dueAt);
  const sections: ReportSection[] = [];
  const listedIds = new Set<string>();
  for (const [heading, query] of Object.entries(queriesByHeading)) {
    const args = { ...query, assignee: "me", limit: sectionLimit + listedIds.size };
    const { items, has_more } = await executeWorkspaceOperation(context, "task.list", args);
    const unlistedTasks = items.filter(({ id }) => !listedIds.has(id));
    const sectionTasks = unlistedTasks.slice(0, sectionLimit);
    for (const { id } of sectionTasks) listedIds.add(id);
    const lines = sectionTasks.map((task) => ({
      text: formatTaskLine(task, { today }),
      entities: [toTaskReference(task)],
    }));
    sections.push({ heading, lines, more: has_more || unlistedTasks.length > sectionLimit });
  }
  return filterNonEmptySections(...sections);
}

function buildReminderSections({ conversation, preferences }: BriefContext, until: number): ReportSection[] {
  const dueReminders = listReminders(conversation, sectionLimit + 1).items.filter(
    (reminder) => isReminderOpen(reminder) && Date.parse(reminder.due_at) < until,
  );
  const dateFormat = new Intl.DateTimeFormat("en-GB", {
    dateStyle: "medium",
    timeStyle: "short",
    timeZone: preferences.timezone,
  });
  const lines = dueReminders.map(({ title, due_at }) => ({
    text: `${formatTitle(title)}: ${dateFormat.format(new Date(due_at))}`,
    entities: [],
  }));
  return filterNonEmptySections({
    heading: "Open reminders",
    lines: lines.slice(0, sectionLimit),
    more: lines.length > sectionLimit,
  });
}

/** Returns local midnight, or twelve hours before `dueAt` if that is earlier, so that a night shift is covered. */
const getWorkdayStart = ({ preferences, dueAt }: BriefContext) =>
  Math.min(toZonedDateTime(dueAt, preferences.timezone).startOfDay().epochMilliseconds, dueAt - DAY / 2);

interface BriefDefinition {
  title: string;
  emptyText: string;
  buildSections(context: BriefContext): Promise<ReportSection[]>;
}

export const briefDefinitions: Record<CeremonyKind, BriefDefinition> = {
  start_day: {
    title: "Start of day",
    emptyText: "No open Tasks are assigned to you, and no reminders are due today.",
    buildSections: async (context) => [
      ...(await buildTaskSections(context, {
        "Overdue or due today": { view: "due", due_by: toLocalDate(context, context.dueAt) },
        Blocked: { view: "blocked" },
        "Up next": { view: "open" },
      })),
      ...buildReminderSections(
        context,
        toZonedDateTime(context.dueAt, context.preferences.timezone).add({ days: 1 }).startOfDay().epochMilliseconds,
      ),
    ],
  },
  end_day: {
    title: "End of day",
    emptyText: "None of your Tasks were finished today, and none are open.",
    async buildSections(context) {
      const { preferences, dueAt } = context;
      const nextWorkday = getNextOccurrence(
        dueAt,
        getCeremonyRecurrence("start_day", preferences),
        preferences.timezone,
      );
      const taskSections = await buildTaskSections(context, {
        "Finished today": { view: "finished", since: formatTimestamp(getWorkdayStart(context)) },
        "Due by your next workday": { view: "due", due_by: toLocalDate(context, nextWorkday) },
        "Still open": { view: "open" },
      });
      return [...taskSections, ...buildReminderSections(context, dueAt)];
    },
  },
  end_week: {
    title: "End of week",
    emptyText: "None of your Tasks were finished this week, and none are open.",
    buildSections: (context) =>
      buildTaskSections(context, {
        "Finished this week": { view: "finished", since: formatTimestamp(context.dueAt - 7 * DAY) },
        "Due within a week": { view: "due", due_by: toLocalDate(context, context.dueAt + 7 * DAY) },
        Stalled: { view: "stalled" },
        "Carried over": { view: "open" },
      }),
  },
};
