import { defineConversationFeature } from "../feature.ts";
import { askMemberTool } from "./ask-member.ts";
import { documentCreateTool, operationUndoTool, taskCommentCreateTool } from "./changes.ts";
import { evidenceCollectionCreateTool } from "./evidence.ts";
import { changeSetCreateTool, documentPatchCreateTool, taskCreateTool, taskUpdateTool } from "./proposals.ts";
import {
  activityListTool,
  documentGetTool,
  documentListTool,
  projectListTool,
  taskGetTool,
  taskListTool,
} from "./reads.ts";
import { searchTool } from "./search.ts";

const readTools = [
  taskGetTool,
  taskListTool,
  projectListTool,
  searchTool,
  documentGetTool,
  documentListTool,
  activityListTool,
  askMemberTool,
  evidenceCollectionCreateTool,
];
const writeTools = [
  taskUpdateTool,
  taskCommentCreateTool,
  taskCreateTool,
  changeSetCreateTool,
  documentPatchCreateTool,
  documentCreateTool,
  operationUndoTool,
];

/** Registers the assistant's tools for Tasks, Projects and Documents. */
export const assistantFeature = defineConversationFeature({
  plugins: [{ tools: [...readTools, ...writeTools] }],
});
