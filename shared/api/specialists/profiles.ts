import type { SpecialistId, SpecialistRun, SpecialistTrigger } from "./schemas.ts";

interface SpecialistProfile {
  name: string;
  job: string;
  /** The beginning of an example request for this specialist. */
  example: string;
  trigger?: { type: SpecialistTrigger; description: string };
}

export const specialistProfiles: Record<SpecialistId, SpecialistProfile> = {
  task_revisor: {
    name: "Task Revisor",
    job: "Reviews one Task for missing requirements and proposes a clearer description.",
    example: "Ask the Task Revisor to review ",
  },
  backlog_curator: {
    name: "Backlog Curator",
    job: "Finds duplicate, stale and unprioritised Tasks that nobody has started, and proposes a clean-up.",
    example: "Run the Backlog Curator",
  },
  daily_standup: {
    name: "Daily Standup Agent",
    job: "Reports what each person finished since the last workday, has in progress and is blocked on.",
    example: "Run the Daily Standup Agent",
  },
  stalled_work_tracker: {
    name: "Stalled Work Tracker",
    job: "Reports overdue and idle Tasks, with their owners and blockers.",
    example: "Run the Stalled Work Tracker",
    trigger: { type: "overdue_task_changed", description: "an overdue Task changes" },
  },
  documentation_keeper: {
    name: "Documentation Keeper",
    job: "Finds Documents that recently finished Tasks have outdated, and proposes drafts.",
    example: "Run the Documentation Keeper",
    trigger: { type: "task_completed", description: "a Task is completed" },
  },
};

/** Increment this when a change to a specialist's behaviour affects its results. */
export const SPECIALIST_VERSION = 1;

export const isSpecialistRunFinished = ({ state }: Pick<SpecialistRun, "state">) =>
  state === "completed" || state === "failed" || state === "cancelled" || state === "expired";
