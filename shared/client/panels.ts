import type { Client, RequestOptions } from "./client.ts";
import { ApiError } from "./errors.ts";
import type { Args, ArgsAndOptions, Result, Route } from "./routes.ts";

export type Answer<Data> = { data: Data; error: undefined } | { data: undefined; error: ApiError };

type PathParameterNames<R extends string> = R extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathParameterNames<Rest>
  : never;

/** A group of arguments, which is optional if none of its fields is required. */
type ArgumentGroup<Name extends string, Fields> =
  Record<string, never> extends Fields ? { [Key in Name]?: Fields } : { [Key in Name]: Fields };

type PanelCallArgs<R extends Route> = ArgumentGroup<"path", Record<PathParameterNames<R>, string>> &
  ArgumentGroup<R extends `GET ${string}` ? "query" : "body", Omit<Args<R>, PathParameterNames<R>>> &
  Omit<RequestOptions, "body">;

/**
 * Returns the Discussions API methods in the style of the SOAT SDK. Each takes `{path, query, body}` and resolves to
 * `{data, error}` instead of throwing an `ApiError`.
 */
export function discussionsOn(client: Pick<Client, "request">) {
  const createMethod =
    <R extends Route>(route: R) =>
    async (callArgs: PanelCallArgs<R>): Promise<Answer<Result<R>>> => {
      const { path, query, body, ...options } = callArgs as Partial<Record<"path" | "query" | "body", object>>;
      try {
        const args = [{ ...query, ...body, ...path }, options] as unknown as ArgsAndOptions<R, RequestOptions>;
        return { data: await client.request(route, ...args), error: undefined };
      } catch (error) {
        if (error instanceof ApiError) return { data: undefined, error };
        throw error;
      }
    };
  return {
    createDiscussion: createMethod("POST /api/v1/discussions"),
    listDiscussions: createMethod("GET /api/v1/discussions"),
    getDiscussion: createMethod("GET /api/v1/discussions/{discussion_id}"),
    updateDiscussion: createMethod("PATCH /api/v1/discussions/{discussion_id}"),
    deleteDiscussion: createMethod("DELETE /api/v1/discussions/{discussion_id}"),
    createDiscussionRun: createMethod("POST /api/v1/discussions/{discussion_id}/runs"),
    listDiscussionRuns: createMethod("GET /api/v1/discussions/{discussion_id}/runs"),
    getDiscussionRun: createMethod("GET /api/v1/discussions/runs/{run_id}"),
    cancelDiscussionRun: createMethod("POST /api/v1/discussions/runs/{run_id}/cancel"),
    retryDiscussionRun: createMethod("POST /api/v1/discussions/runs/{run_id}/retry"),
  };
}
