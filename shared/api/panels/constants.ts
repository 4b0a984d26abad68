import type { PanelRunSummary } from "./schemas.ts";

// Separate from the schemas, so that the web app can import these without loading zod.

export const reasoningEfforts = ["low", "medium", "high"] as const;

export const isPanelRunFinished = ({ status }: Pick<PanelRunSummary, "status">) =>
  status === "completed" || status === "failed";
