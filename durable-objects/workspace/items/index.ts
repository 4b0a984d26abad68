import { combineFeatures } from "../../actor/features.ts";
import { itemAppsFeature } from "./apps.ts";
import { builtInAppsFeature } from "./built-in-apps.ts";
import { itemContainersFeature } from "./containers.ts";
import { inboxFeature } from "./inbox.ts";
import { inboxSourcesFeature } from "./inbox-sources.ts";

export const workspaceItemsFeature = combineFeatures(
  itemAppsFeature,
  builtInAppsFeature,
  itemContainersFeature,
  inboxFeature,
  inboxSourcesFeature,
);
