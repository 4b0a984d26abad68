export { useAskDiscuss } from "./discuss-draft.ts";
export { createLazyComponent, type PartProps } from "./feature.ts";
export { NavGroup, NavLink } from "./nav-link.tsx";
export { ProjectCheckboxes } from "./project-checkboxes.tsx";
export { useWorkspace } from "./session.ts";
export { type ComposerHandle, Slot, type Slots } from "./slots.tsx";
