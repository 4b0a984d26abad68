import { keepPreviousData, useInfiniteQuery, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback } from "react";
import type { Client, RequestOptions } from "../client.ts";
import type { ApiError } from "../errors.ts";
import type { Args, ArgsAndOptions, Result, Route } from "../routes.ts";
import { useIdempotentSend } from "./idempotency.ts";
import { useClient } from "./provider.tsx";

export interface ReadOptions {
  /**
   * Which Workspace invalidations trigger a refetch: all (true, the default), none (false), or those with the listed
   * topics.
   */
  live?: boolean | readonly string[];
  /** Returns the previous data while new arguments load, for example in a search box. */
  keepPrevious?: boolean;
  /** While true, retains the cached data and sends no requests. */
  paused?: boolean;
  /** The refetch interval in milliseconds. */
  every?: number | false;
}

const sendRequest = <R extends Route>(client: Client, route: R, args: unknown, options: RequestOptions) =>
  client.request(route, ...([args, options] as ArgsAndOptions<R, RequestOptions>));

/** A read is safe to retry and takes no idempotency key, even if its method is POST. */
const buildReadOptions = (signal: AbortSignal): RequestOptions => ({ signal, key: null, retries: 2 });

const buildQueryOptions = (
  args: unknown,
  { live = true, keepPrevious, paused, every: refetchIntervalMs }: ReadOptions = {},
) => ({
  enabled: args !== null && !paused,
  meta: { live },
  placeholderData: keepPrevious ? keepPreviousData : undefined,
  refetchInterval: refetchIntervalMs,
});

/** Fetches `route` and refetches it when it is invalidated. Pass null as `args` to disable the query. */
export function useRead<R extends Route>(route: R, ...[args, options]: ArgsAndOptions<R, ReadOptions, null>) {
  const client = useClient();
  return useQuery<Result<R>, ApiError>({
    queryKey: [route, args],
    queryFn: ({ signal }) => sendRequest(client, route, args, buildReadOptions(signal)),
    ...(buildQueryOptions(args, options) as object),
  });
}

type PagedRoute = { [R in Route]: Result<R> extends { items: unknown[]; next_cursor: unknown } ? R : never }[Route];
type PageItem<R extends Route> = Result<R> extends { items: (infer Item)[] } ? Item : never;

/** Like `useRead`, for a cursor-paginated list. `data` holds the items of every page loaded so far. */
export function usePages<R extends PagedRoute>(route: R, ...[args, options]: ArgsAndOptions<R, ReadOptions, null>) {
  type Page = { items: PageItem<R>[]; next_cursor: string | null };
  const client = useClient();
  return useInfiniteQuery<Page, ApiError, PageItem<R>[], unknown[], string | undefined>({
    queryKey: [route, args, "pages"],
    queryFn: ({ signal, pageParam }) =>
      sendRequest(client, route, { ...(args as object), cursor: pageParam }, buildReadOptions(signal)) as Promise<Page>,
    initialPageParam: undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: (data) => data.pages.flatMap((page) => page.items),
    ...(buildQueryOptions(args, options) as object),
  });
}

/** Returns a function that refetches all active queries, or only those of the given route. */
export function useRefresh() {
  const queryClient = useQueryClient();
  return useCallback(
    (route?: Route) => queryClient.invalidateQueries({ queryKey: route ? [route] : [] }),
    [queryClient],
  );
}

export interface WriteOptions<R extends Route> {
  onSuccess?(result: Result<R>, args: Args<R>): unknown;
  onError?(error: ApiError): unknown;
}

/**
 * Returns a mutation that writes to `route` and then refetches the active queries. Repeating the same arguments while a
 * response is pending, or after it was lost, reuses the idempotency key, so a double click or a retry never applies a
 * change twice.
 */
export function useWrite<R extends Route>(route: R, { onSuccess, onError }: WriteOptions<R> = {}) {
  const client = useClient();
  const refreshQueries = useRefresh();
  const sendIdempotently = useIdempotentSend();
  return useMutation<Result<R>, ApiError, Args<R>>({
    mutationFn: (args) => sendIdempotently(args, (key) => sendRequest(client, route, args, { key, retries: 0 })),
    onSettled(_result, error) {
      if (!error || error.status === 409) void refreshQueries();
    },
    onSuccess: (result, args) => onSuccess?.(result, args),
    onError: (error) => onError?.(error),
  });
}
