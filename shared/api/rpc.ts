import type { ConversationCoreCalls, WorkspaceCoreCalls } from "./core/rpc.ts";
import type { ConversationDiscussCalls, WorkspaceDiscussCalls } from "./discuss/rpc.ts";
import type { ConversationFileCalls, WorkspaceFileCalls } from "./files/rpc.ts";
import type { ConversationImportExportCalls, WorkspaceImportExportCalls } from "./import-export/rpc.ts";
import type { ConversationItemsCalls, ItemChatCalls, WorkspaceItemsCalls } from "./items/rpc.ts";
import type { WorkspaceModelsCalls } from "./models/rpc.ts";
import type { ConversationPanelsCalls, DiscussionRunCalls, WorkspacePanelsCalls } from "./panels/rpc.ts";
import type { ConversationPushCalls, WorkspacePushCalls } from "./push/rpc.ts";
import type { ConversationSpecialistCalls, WorkspaceSpecialistCalls } from "./specialists/rpc.ts";
import type { WorkspaceTeamCalls } from "./team/rpc.ts";
import type { WorkspaceWorkCalls } from "./work/rpc.ts";

export type WorkspaceCalls = WorkspaceCoreCalls &
  WorkspaceTeamCalls &
  WorkspaceWorkCalls &
  WorkspaceModelsCalls &
  WorkspaceDiscussCalls &
  WorkspacePanelsCalls &
  WorkspaceItemsCalls &
  WorkspaceSpecialistCalls &
  WorkspacePushCalls &
  WorkspaceFileCalls &
  WorkspaceImportExportCalls;

export type ConversationCalls = ConversationCoreCalls &
  ConversationDiscussCalls &
  ConversationPanelsCalls &
  ConversationItemsCalls &
  ConversationSpecialistCalls &
  ConversationPushCalls &
  ConversationFileCalls &
  ConversationImportExportCalls;

export type { DiscussionRunCalls, ItemChatCalls };
