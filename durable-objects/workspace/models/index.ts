import { combineFeatures } from "../../actor/features.ts";
import { agentsFeature } from "./agent-handlers.ts";
import { defaultModelFeature } from "./default-model.ts";
import { modelDeletionFeature } from "./deletion.ts";
import { providersFeature } from "./providers.ts";
import { secretsFeature } from "./secrets.ts";

export const modelsFeature = combineFeatures(
  secretsFeature,
  providersFeature,
  defaultModelFeature,
  agentsFeature,
  modelDeletionFeature,
);
