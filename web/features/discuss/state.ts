import { useConversation, useRead } from "../../../shared/client/react/index.ts";
import { buildDiscussDraftKey, emptyDiscussDraft } from "../../shell/discuss-draft.ts";
import { useWorkspace } from "../../shell/index.ts";
import { useDraft } from "../../ui/index.ts";

export const useAvailability = () =>
  useRead("GET W/discuss/availability", {}, { live: ["billing", "credits", "models", "members"] });

export function useDiscuss() {
  const { membershipId } = useWorkspace();
  return useConversation({ storage: { area: sessionStorage, key: `outbox:${membershipId}` } });
}

export const useDiscussDraft = () => useDraft(buildDiscussDraftKey(useWorkspace().membershipId), emptyDiscussDraft);

export const COMPOSER_ID = "discuss-composer";

export const focusComposer = () => document.getElementById(COMPOSER_ID)?.focus();
