import migrations from "../../migrations/workspace/index.ts";
import type { WorkspaceCalls } from "../../shared/api/rpc.ts";
import { getLastEventSequence } from "../actor/event-log.ts";
import { combineFeatures } from "../actor/features.ts";
import { deleteIdempotencyKeys, getResultOrVoidKey, runIdempotently } from "../actor/idempotency.ts";
import { type ActorDefinition, disableAutoTransaction } from "../actor/runtime.ts";
import type { WorkspaceActor } from "./context.ts";
import { discussFeature } from "./discuss/index.ts";
import { evidenceCollectionFeature } from "./evidence/collections.ts";
import { authorizeOperation, buildMemberKey, dispatchOperation } from "./execute.ts";
import type { WorkspaceCallHandlers, WorkspaceHandlers, WorkspaceListeners } from "./feature.ts";
import { importExportFeature } from "./import-export/index.ts";
import { workspaceItemsFeature } from "./items/index.ts";
import { mcpFeature } from "./mcp/index.ts";
import { memberConversationsFeature } from "./member-conversations/index.ts";
import { modelsFeature } from "./models/index.ts";
import { workspacePanelsFeature } from "./panels/index.ts";
import { privateRecordsFeature } from "./private-records/store.ts";
import { documentDraftFeature } from "./proposals/drafts.ts";
import { proposalFeature } from "./proposals/handlers.ts";
import { realtimeFeature, workspaceSocketHandlers } from "./realtime/socket.ts";
import { searchFeature } from "./search/handlers.ts";
import { taskSelectionFeature } from "./selections/handlers.ts";
import { workspaceSpecialistsFeature } from "./specialists/index.ts";
import { storageQuotaFeature } from "./storage-quota/index.ts";
import { teamFeature } from "./team/index.ts";
import { workFeature } from "./work/index.ts";

// `modelsFeature` follows `workspacePanelsFeature` so that a deleted Project's discussions are deleted before its
// providers are checked for dependents.
const features = combineFeatures(
  teamFeature,
  workFeature,
  searchFeature,
  privateRecordsFeature,
  proposalFeature,
  documentDraftFeature,
  taskSelectionFeature,
  evidenceCollectionFeature,
  realtimeFeature,
  discussFeature,
  workspacePanelsFeature,
  modelsFeature,
  mcpFeature,
  workspaceItemsFeature,
  memberConversationsFeature,
  workspaceSpecialistsFeature,
  storageQuotaFeature,
  importExportFeature,
);

const handlers: WorkspaceHandlers = features.handlers;

const listeners: WorkspaceListeners[] = [
  ...features.listeners,
  {
    "member.removed": (workspace, { membershipId }) =>
      deleteIdempotencyKeys(workspace, buildMemberKey(membershipId, "")),
  },
];

export const workspaceDefinition: ActorDefinition<WorkspaceActor, WorkspaceCalls> = {
  migrations,
  jobs: features.jobs,
  sockets: workspaceSocketHandlers,
  extend(actor) {
    const workspace: WorkspaceActor = {
      ...actor,
      emitEvent(type, event) {
        for (const listener of listeners) listener[type]?.(workspace, event);
      },
    };
    return workspace;
  },
  calls: {
    ...features.calls,
    execute: disableAutoTransaction<WorkspaceCallHandlers["execute"]>((workspace, execution) =>
      dispatchOperation(workspace, handlers, execution),
    ),
    authorize: disableAutoTransaction<WorkspaceCallHandlers["authorize"]>((workspace, { name, caller }) => ({
      value: { role: authorizeOperation(workspace, name, caller).member.role },
      position: getLastEventSequence(workspace),
    })),
    settle: (workspace, { caller, key }) => getResultOrVoidKey(workspace, buildMemberKey(caller.membershipId, key)),
    notify: (workspace, notification) =>
      runIdempotently(workspace, `notice ${notification.id}`, null, () => {
        workspace.emitEvent("notice", notification);
        return null;
      }),
  },
};
