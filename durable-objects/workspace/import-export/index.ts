import { combineFeatures } from "../../actor/features.ts";
import { archiveFeature } from "./archive.ts";
import { pendingAssigneesFeature } from "./assignees.ts";
import { backlogImportFeature } from "./backlog.ts";
import { taskExportFeature } from "./task-export.ts";

export const importExportFeature = combineFeatures(
  backlogImportFeature,
  pendingAssigneesFeature,
  taskExportFeature,
  archiveFeature,
);
