import { combineFeatures } from "../../actor/features.ts";
import { codeEvidenceFeature } from "./code-evidence/handlers.ts";
import { documentFeature } from "./documents/handlers.ts";
import { projectFeature } from "./projects/handlers.ts";
import { statusFeature } from "./projects/status-handlers.ts";
import { receiptFeature } from "./receipts/handlers.ts";
import { sampleDataFeature } from "./sample-data.ts";
import { commentFeature } from "./tasks/comment-handlers.ts";
import { taskFeature } from "./tasks/handlers.ts";

// Listeners run in this order. `sampleDataFeature` must follow `statusFeature`, which creates the statuses.
export const workFeature = combineFeatures(
  projectFeature,
  statusFeature,
  taskFeature,
  commentFeature,
  documentFeature,
  receiptFeature,
  codeEvidenceFeature,
  sampleDataFeature,
);
