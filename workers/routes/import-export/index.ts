import { archiveHandlers } from "./archive.ts";
import { backlogHandlers } from "./backlog.ts";
import { historyHandlers } from "./history.ts";

export const importExportHandlers = { ...historyHandlers, ...backlogHandlers, ...archiveHandlers };
