import { combineFeatures } from "../../actor/features.ts";
import { specialistHiresFeature } from "./hires.ts";
import { specialistResultsFeature } from "./results.ts";
import { specialistTriggersFeature } from "./triggers.ts";

export const workspaceSpecialistsFeature = combineFeatures(
  specialistResultsFeature,
  specialistHiresFeature,
  specialistTriggersFeature,
);
