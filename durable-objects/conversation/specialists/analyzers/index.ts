import type { SpecialistId } from "../../../../shared/api/specialists/schemas.ts";
import type { Analyzer } from "./analysis.ts";
import { analyzeBacklog } from "./backlog.ts";
import { analyzeDocumentation } from "./documentation.ts";
import { analyzeStalledWork } from "./stalled.ts";
import { analyzeStandup } from "./standup.ts";
import { analyzeTask } from "./task-review.ts";

export const analyzersBySpecialist: Record<SpecialistId, Analyzer> = {
  task_revisor: analyzeTask,
  backlog_curator: analyzeBacklog,
  daily_standup: analyzeStandup,
  stalled_work_tracker: analyzeStalledWork,
  documentation_keeper: analyzeDocumentation,
};
