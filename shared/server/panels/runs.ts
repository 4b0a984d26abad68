import { RequestError } from "../../api/core/errors.ts";
import { isPanelRunFinished } from "../../api/panels/constants.ts";
import type { DiscussionRunCalls, RunConfig } from "../../api/panels/rpc.ts";
import type { PanelRun } from "../../api/panels/schemas.ts";
import { withAbortSignal } from "../../utilities/abort.ts";
import { createKeyMapping } from "../../utilities/key-mapping.ts";
import { sleep } from "../../utilities/time.ts";
import type { Env } from "../platform/env.ts";
import { createRpcStub } from "../platform/object-stubs.ts";

export interface PanelRunRef {
  workspaceId: string;
  runId: string;
}

/** The name includes `workspaceId`, so that no `runId`, even an imported one, can reach another Workspace's run. */
export const buildRunObjectName = ({ workspaceId, runId }: PanelRunRef) => `${workspaceId}/${runId}`;

export const getPanelRunStub = (env: Env, runRef: PanelRunRef) =>
  createRpcStub<DiscussionRunCalls>(env, "DISCUSSION_RUN", buildRunObjectName(runRef));

/** A `RunConfig` is stored in the Workspace's `run.start` job and in the run's Durable Object. */
export const runConfigKeyMapping = createKeyMapping<RunConfig>({ participants: "voices" });

const MAX_CONSECUTIVE_ERRORS = 5;
const RETRY_DELAY_MS = 200;

/** Waits for a run to end. Retries after an object reset, because the run survives one. */
export async function waitForPanelRunEnd(env: Env, runRef: PanelRunRef, signal?: AbortSignal): Promise<PanelRun> {
  for (let errorCount = 0; ;) {
    signal?.throwIfAborted();
    try {
      const run = await withAbortSignal(signal, getPanelRunStub(env, runRef).wait(null));
      if (isPanelRunFinished(run)) return run;
      errorCount = 0;
    } catch (error) {
      if (error instanceof RequestError || signal?.aborted || ++errorCount === MAX_CONSECUTIVE_ERRORS) throw error;
      await sleep(RETRY_DELAY_MS * errorCount);
    }
  }
}
