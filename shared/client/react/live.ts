import { useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import type { RealtimeFrame } from "../../api/work/realtime.ts";
import { sleep } from "../../utilities/time.ts";
import type { ReadOptions } from "./requests.ts";
import { useSocket } from "./socket.ts";

/** Invalidations within this window share one refetch, so that an import does not cause one read per Task. */
const BATCH_WINDOW_MS = 120;
/** The topic for a change in the member's permissions. It invalidates every live query. */
const ACCESS_TOPIC = "access";

/** Subscribes to the Workspace socket and refetches `useRead` and `usePages` queries after a change. Mount it once. */
export function useLiveWorkspace() {
  const queryClient = useQueryClient();
  const batch = useRef({ topics: new Set<string>(), isRefetching: false }).current;

  async function refetchStaleQueries() {
    batch.isRefetching = true;
    while (batch.topics.size > 0) {
      await sleep(BATCH_WINDOW_MS);
      const topics = new Set(batch.topics);
      batch.topics.clear();
      const isAffected = (liveOption: ReadOptions["live"]) =>
        Array.isArray(liveOption)
          ? [...liveOption, ACCESS_TOPIC].some((topic) => topics.has(topic))
          : liveOption === true;
      // Wait for in-flight queries: an initial fetch may have been served before the change.
      const inFlightQueries = queryClient.getQueryCache().findAll({ fetchStatus: "fetching" });
      await Promise.allSettled(inFlightQueries.map((query) => query.promise));
      await queryClient.invalidateQueries({
        predicate: (query) => isAffected(query.meta?.live as ReadOptions["live"]),
      });
    }
    batch.isRefetching = false;
  }

  // A `hello` frame invalidates every live query, which covers both a reconnect and the reads made before the socket
  // opened.
  function handleFrame(frame: RealtimeFrame) {
    const topics = frame.type === "hints" ? frame.hints.map((invalidation) => invalidation.topic) : [ACCESS_TOPIC];
    for (const topic of topics) batch.topics.add(topic);
    if (!batch.isRefetching) void refetchStaleQueries();
  }

  return useSocket("GET W/realtime", {}, { onFrame: handleFrame });
}
