import { defineConversationFeature } from "../feature.ts";
import { ceremonyBriefJob } from "./brief.ts";
import { ceremonyDueTimer, scheduleCeremonies } from "./schedule.ts";

export const ceremoniesFeature = defineConversationFeature({
  jobs: [ceremonyDueTimer, ceremonyBriefJob],
  plugins: [{ onPreferencesSaved: scheduleCeremonies }],
});
