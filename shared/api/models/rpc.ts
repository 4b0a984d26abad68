import type { Caller, WorkspaceRole } from "../core/caller.ts";
import type { ModelConfig } from "./config.ts";
import type { ProviderDraft } from "./schemas.ts";

export interface WorkspaceModelsCalls {
  /** Returns the model configuration for a provider that may be unsaved, applying the same checks as saving it. */
  resolveDraftModel(input: { caller: Caller; draft: ProviderDraft }): ModelConfig;
  getMemberRole(membershipId: string): WorkspaceRole;
}
