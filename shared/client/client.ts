import { sleep } from "../utilities/time.ts";
import { createCredentialProvider, type TokenSource } from "./credentials.ts";
import { type ApiError, createUnreachableError, parseErrorResponse } from "./errors.ts";
import { discussionsOn } from "./panels.ts";
import { type ArgsAndOptions, buildQueryString, fillRoute, type Result, type Route } from "./routes.ts";
import { openReconnectingSocket, type SocketHandlers } from "./socket.ts";

export interface ClientOptions {
  /** Defaults to the page's origin. */
  baseUrl?: string;
  /** The Workspace id used to expand `W` in routes. */
  workspaceId?: string;
  token?: TokenSource;
  fetch?: typeof fetch;
  /** Called when a request is rejected with 401 and renewing the token does not help. */
  onSignedOut?: () => void;
}

export interface RequestOptions {
  /**
   * The `Idempotency-Key`. Passing one enables retries for a write. By default a write gets a random key; null sends
   * none.
   */
  key?: string | null;
  /**
   * The number of retries after a transient failure. Defaults to 3 for reads and for writes with a `key`, otherwise 0.
   */
  retries?: number;
  /** The raw body for a route that does not accept JSON. The arguments are then sent in the query string. */
  body?: BodyInit;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Client {
  baseUrl: string;
  workspaceId: string | undefined;
  /** Resolves to the response's JSON body, or rejects with an `ApiError`. */
  request<R extends Route>(route: R, ...argsAndOptions: ArgsAndOptions<R, RequestOptions>): Promise<Result<R>>;
  /** Like `request`, but resolves to the `Response`. Use it for files and streams. */
  response<R extends Route>(route: R, ...argsAndOptions: ArgsAndOptions<R, RequestOptions>): Promise<Response>;
  /** Returns the URL of a GET route, for use in a link. */
  url<R extends Route>(route: R, ...argsAndOptions: ArgsAndOptions<R, never>): string;
  /**
   * Opens a socket that reconnects until it is closed. Calls `getArgs` before each connection, so that it can return
   * the latest cursor.
   */
  socket<Frame>(
    route: Route,
    getArgs: () => object,
    handlers: SocketHandlers<Frame>,
  ): ReturnType<typeof openReconnectingSocket>;
  discussions: ReturnType<typeof discussionsOn>;
}

const INITIAL_RETRY_DELAY_MS = 250;
const MAX_RETRY_DELAY_MS = 10_000;

/**
 * Returns a random idempotency key. Does not use `crypto.randomUUID`, which is unavailable on pages served over plain
 * HTTP.
 */
export const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export function createClient(options: ClientOptions = {}): Client {
  const { workspaceId } = options;
  const baseUrl = (options.baseUrl ?? location.origin).replace(/\/$/, "");
  const credentials = createCredentialProvider(options.token);

  function buildUrl(route: string, args: object = {}): string {
    const { path, remainingArgs } = fillRoute(route, args, workspaceId);
    return baseUrl + path + buildQueryString(remainingArgs);
  }

  /**
   * Sends a request with retries. `readResponse` runs inside each attempt, because the connection can also drop while
   * the body is being read.
   */
  async function sendRequest<T>(
    route: string,
    args: object,
    requestOptions: RequestOptions,
    readResponse: (response: Response) => Promise<T>,
  ) {
    const { method, path, remainingArgs } = fillRoute(route, args, workspaceId);
    const hasJsonBody = method !== "GET" && requestOptions.body === undefined;
    const url = baseUrl + path + (hasJsonBody ? "" : buildQueryString(remainingArgs));
    const body = hasJsonBody ? JSON.stringify(remainingArgs) : requestOptions.body;
    const key = method === "GET" || requestOptions.key === null ? undefined : (requestOptions.key ?? newKey());
    const headers = {
      ...(hasJsonBody && { "Content-Type": "application/json" }),
      ...(key && { "Idempotency-Key": key }),
      ...(workspaceId && !credentials.isBearer && { "X-Workspace-Id": workspaceId }),
      ...requestOptions.headers,
    };
    const maxRetries = requestOptions.retries ?? (method === "GET" || requestOptions.key ? 3 : 0);
    let canRenewToken = credentials.isRenewable;

    for (let failureCount = 0; ;) {
      const credential = await credentials.getCredential();
      let error: ApiError;
      try {
        const response = await (options.fetch ?? fetch)(url, {
          method,
          body,
          headers: { ...headers, ...credential.headers },
          credentials: credentials.isBearer ? "omit" : "same-origin",
          signal: requestOptions.signal,
        });
        if (response.ok) return await readResponse(response);
        error = parseErrorResponse(response, await response.text());
      } catch {
        requestOptions.signal?.throwIfAborted();
        error = createUnreachableError();
      }
      if (error.status === 401 && canRenewToken) {
        canRenewToken = false;
        credential.discard();
        continue;
      }
      if (error.status === 401) options.onSignedOut?.();
      if (!error.transient || failureCount >= maxRetries || error.retryAfterMs > MAX_RETRY_DELAY_MS) throw error;
      const backoffMs =
        Math.min(INITIAL_RETRY_DELAY_MS * 2 ** failureCount++, MAX_RETRY_DELAY_MS) * (0.5 + Math.random() / 2);
      await sleep(Math.max(backoffMs, error.retryAfterMs), requestOptions.signal);
    }
  }

  const readJson = async (response: Response) => (response.status === 204 ? null : response.json());

  async function buildSocketUrl(route: string, args: object): Promise<string> {
    // A browser cannot set headers on a WebSocket, and a token must not appear in a URL, so use a single-use ticket.
    const ticket = credentials.isBearer
      ? await sendRequest("POST /api/v1/socket-tickets", {}, { key: null }, readJson)
      : null;
    return buildUrl(route, { ...args, ticket: ticket?.ticket }).replace(/^http/, "ws");
  }

  const sendJsonRequest: Client["request"] = (route, ...[args, requestOptions]) =>
    sendRequest(route, args ?? {}, requestOptions ?? {}, readJson);

  return {
    baseUrl,
    workspaceId,
    request: sendJsonRequest,
    response: (route, ...[args, requestOptions]) =>
      sendRequest(route, args ?? {}, requestOptions ?? {}, async (response) => response),
    url: (route, ...[args]) => buildUrl(route, args),
    socket: (route, getArgs, handlers) =>
      openReconnectingSocket(() => buildSocketUrl(route, getArgs()), credentials.isRenewable, {
        ...handlers,
        onStatus(status) {
          handlers.onStatus?.(status);
          if (status === "ended") options.onSignedOut?.();
        },
      }),
    discussions: discussionsOn({ request: sendJsonRequest }),
  };
}
