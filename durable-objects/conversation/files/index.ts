import { combineFeatures } from "../../actor/features.ts";
import { defineConversationFeature } from "../feature.ts";
import { attachmentsPlugin } from "./assistant-plugin.ts";
import { fileRecordsFeature } from "./records.ts";

export const conversationFilesFeature = combineFeatures(
  fileRecordsFeature,
  defineConversationFeature({ plugins: [attachmentsPlugin] }),
);
