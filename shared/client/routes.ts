import type { OperationArguments, OperationName, OperationOutput, Operations } from "../api/operations.ts";

type OperationRoutes<Operation> = Operation extends { route: infer Routes }
  ? Extract<Routes extends readonly unknown[] ? Routes[number] : Routes, string>
  : never;

type OperationNameByRoute = { [Name in OperationName as OperationRoutes<Operations[Name]>]: Name };

/** A method and a path, such as `"GET W/tasks/{task}"`. `W` stands for `/api/v1/workspaces/{workspace_id}`. */
export type Route = keyof OperationNameByRoute;

/** Path parameters, query and body, as one object. */
export type Args<R extends Route> = OperationArguments<OperationNameByRoute[R]>;
export type Result<R extends Route> = OperationOutput<OperationNameByRoute[R]>;

/** The parameter list `[args, options]`. `args` is optional if the route has no required argument. */
export type ArgsAndOptions<R extends Route, Options, Alternative = never> =
  Record<string, never> extends Args<R>
    ? [args?: Args<R> | Alternative, options?: Options]
    : [args: Args<R> | Alternative, options?: Options];

/** Substitutes `args` into the path parameters of `route`. Returns the unused arguments as `remainingArgs`. */
export function fillRoute(route: string, args: object, workspaceId: string | undefined) {
  const [method = "GET", template = ""] = route.split(" ");
  const remainingArgs = new Map(Object.entries(args).filter(([, value]) => value !== undefined));
  const path = template.replace(/^W/, "/api/v1/workspaces/{workspace_id}").replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(remainingArgs.get(name) ?? (name === "workspace_id" ? workspaceId : undefined) ?? "");
    // A URL parser would resolve "." and ".." segments, and the request would reach another route.
    if (/^\.{0,2}$/.test(value)) throw new TypeError(`${route} needs a value for ${name}.`);
    remainingArgs.delete(name);
    return encodeURIComponent(value);
  });
  return { method, path, remainingArgs: Object.fromEntries(remainingArgs) };
}

export function buildQueryString(args: Record<string, unknown>): string {
  const pairs = Object.entries(args).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => [name, String(item)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}
