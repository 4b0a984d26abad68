import { combineFeatures } from "../../actor/features.ts";
import { defineConversationFeature } from "../feature.ts";
import { appQueryTool, buildContextItemPrompt, formatConnectedApps } from "./apps.ts";
import { itemClaimsFeature } from "./claims.ts";
import { parseItemCommand } from "./command-parser.ts";
import { itemDiscussionTools } from "./tools.ts";

const itemToolsFeature = defineConversationFeature({
  plugins: [
    {
      tools: [...itemDiscussionTools, appQueryTool],
      getSystemText: formatConnectedApps,
      extendPrompt: buildContextItemPrompt,
      parseCommand: parseItemCommand,
      examples: ["Show the discussion on ASG-1", "Post to ASG-1: Ready for a second look"],
    },
  ],
});

export const conversationItemsFeature = combineFeatures(itemClaimsFeature, itemToolsFeature);
