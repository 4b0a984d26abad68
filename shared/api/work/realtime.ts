/** Reports that a resource changed, without its content. The client refetches it with its own permissions. */
export interface Invalidation {
  /** Such as `tasks`, `comments`, `projects`, `documents`, `change_sets`, `billing` or `agent_runs`. */
  topic: string;
  id?: string;
  project_id?: string;
}

export type RealtimeFrame =
  /** The catch-up is complete, and live invalidations follow. */
  | { type: "hello"; cursor: string; position: number }
  | { type: "hints"; hints: Invalidation[]; cursor: string; position: number }
  /**
   * There are too many changes to list, so the client must refetch everything. The socket stays open and continues from
   * `cursor`.
   */
  | { type: "baseline_required"; cursor: string; position: number };
