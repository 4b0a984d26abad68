import { combineFeatures } from "../../actor/features.ts";
import { actorFeature } from "./actors.ts";
import { discussionFeature } from "./discussions.ts";
import { generationFeature } from "./generations.ts";
import { panelProjectFeature } from "./projects.ts";
import { runPersistenceFeature } from "./run-persistence.ts";
import { panelRunFeature } from "./runs.ts";
import { discussionToolFeature } from "./tools.ts";
import { traceFeature } from "./traces.ts";
import { transcriptFeature } from "./transcripts.ts";

export const workspacePanelsFeature = combineFeatures(
  panelProjectFeature,
  actorFeature,
  discussionFeature,
  panelRunFeature,
  runPersistenceFeature,
  transcriptFeature,
  discussionToolFeature,
  generationFeature,
  traceFeature,
);
