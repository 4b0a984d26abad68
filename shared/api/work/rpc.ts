/**
 * The key derivation purpose for a webhook's secret. The secret is derived from the webhook's path, so that the edge
 * can verify a signature without calling the Workspace.
 */
export const GITHUB_SECRET_PURPOSE = "github-webhook";

/** One workflow run or check run, as reported by a signed GitHub webhook. */
export interface CiRun {
  repository: string;
  commit: string;
  /** Distinguishes this run from the commit's other runs. A re-run has the same value. */
  check: string;
  name: string;
  /** Null until the run ends. */
  conclusion: string | null;
  reportedAt: number;
}

export interface WorkspaceWorkCalls {
  /** Returns false if the webhook with `hookId` was replaced or deleted. Without `run`, it only performs that check. */
  recordCiRun(input: { hookId: string; run?: CiRun }): boolean;
}
