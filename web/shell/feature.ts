import type { LucideIcon } from "lucide-react";
import { type ComponentType, createContext, useContext } from "react";
import type { WorkspaceRole } from "../../shared/api/core/caller.ts";
import type { DiscussMessage } from "../../shared/api/discuss/schemas.ts";
import type { Slots } from "./slots.tsx";

export interface PageEntry {
  /** A wouter pattern, such as `/tasks/:code`. Read its values with `useParams`. */
  path: string;
  component: ComponentType;
}

interface MenuEntry {
  label: string;
  icon: LucideIcon;
  /** Sort order, ascending. Discuss is 10, Inbox 20 and My Tasks 30. */
  order: number;
  /** Hidden from members below this role. */
  role?: WorkspaceRole;
}

export interface NavigationEntry extends MenuEntry {
  path: string;
  /** Rendered after the label, such as an `UnreadCount`. */
  badge?: ComponentType;
  /** Single-letter keyboard shortcut. Inactive in text fields. */
  shortcut?: string;
}

export const settingsGroups = ["Personal", "Workspace", "Models and Agents", "Developers"] as const;

export interface SettingsEntry extends MenuEntry {
  /** Served at `/settings/{page}`, and at any path below that. */
  page: string;
  group: (typeof settingsGroups)[number];
  component: ComponentType;
}

/** An action in the command palette. `component`, usually a `Dialog`, is mounted when the action is selected. */
export interface CommandEntry extends Omit<MenuEntry, "order"> {
  shortcut?: string;
  component: ComponentType<{ onClose(): void }>;
}

export interface PartProps<Part> {
  part: Part;
  message: DiscussMessage;
}

/**
 * The routes, menu entries and components that one directory of `features/` registers. Its `index.tsx` is in the
 * initial bundle, so it should import only icons and this file, and load its components with `createLazyComponent`.
 * Paths are relative to `/w/{workspace_id}`.
 */
export interface Feature {
  pages?: PageEntry[];
  /** Pages outside any Workspace, with absolute paths. They have a client, but no account or Workspace. */
  publicPages?: PageEntry[];
  navigation?: NavigationEntry[];
  settings?: SettingsEntry[];
  commands?: CommandEntry[];
  /** Components that render the parts of a Discuss message, keyed by the part's `type`. */
  parts?: Record<string, ComponentType<PartProps<never>>>;
  slots?: { [Name in keyof Slots]?: ComponentType<Slots[Name]> };
}

export const defineWebFeature = (feature: Feature) => feature;

export { createLazyComponent } from "./lazy-component.tsx";

export const FeaturesContext = createContext<Feature[]>([]);

export const useFeatures = () => useContext(FeaturesContext);
