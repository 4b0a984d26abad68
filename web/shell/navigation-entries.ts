import type { WorkspaceRole } from "../../shared/api/core/caller.ts";
import { settingsGroups, useFeatures } from "./feature.ts";
import { useWorkspace } from "./session.ts";

const compareByOrder = (a: { order: number }, b: { order: number }) => a.order - b.order;

/** Returns the navigation, settings and command entries that the member's role permits. */
export function useNavigationEntries() {
  const features = useFeatures();
  const { hasRole } = useWorkspace();
  const isAllowed = ({ role = "viewer" }: { role?: WorkspaceRole }) => hasRole(role);
  const settings = features.flatMap((feature) => feature.settings ?? []).sort(compareByOrder);
  return {
    navigation: features
      .flatMap((feature) => feature.navigation ?? [])
      .filter(isAllowed)
      .sort(compareByOrder),
    settings: settingsGroups.flatMap((group) => settings.filter((entry) => entry.group === group && isAllowed(entry))),
    commands: features.flatMap((feature) => feature.commands ?? []).filter(isAllowed),
  };
}
