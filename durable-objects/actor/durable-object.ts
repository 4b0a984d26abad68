import { type Connection, type ConnectionContext, Server, type WSMessage } from "partyserver";
import type { Caller } from "../../shared/api/core/caller.ts";
import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { requestLimits } from "../../shared/api/core/limits.ts";
import { type RpcResponse, VIEWER_HEADER, type ViewerRequest } from "../../shared/api/core/rpc.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import { logError } from "../../shared/server/platform/log.ts";
import { memoizeByObject } from "../../shared/utilities/memoize.ts";
import type { Actor, ActorHost, Viewer } from "./actor.ts";
import { type ActorDefinition, type ActorRuntime, startActor } from "./runtime.ts";
import { SendBudget } from "./send-budget.ts";

const parseViewerRequest = (request: Request): ViewerRequest =>
  JSON.parse(decodeURIComponent(request.headers.get(VIEWER_HEADER) ?? ""));

/** Adapts an `ActorDefinition` to a Durable Object. No other code in an object depends on the Cloudflare runtime. */
export class ActorObject extends Server {
  static override options = { hibernate: true };
  readonly #runtime: ActorRuntime;
  readonly #sendBudget = new SendBudget((membershipId) => this.ctx.getWebSockets(membershipId));

  readonly #getViewer = memoizeByObject((connection: Connection): Viewer => {
    const caller = connection.state as Caller;
    return {
      caller,
      close: (code, reason) => connection.close(code, reason),
      send: (frame) => {
        if (connection.readyState !== WebSocket.OPEN) return false;
        connection.send(frame);
        this.#sendBudget.recordSend(caller.membershipId, connection, frame.length);
        return connection.readyState === WebSocket.OPEN;
      },
    };
  });

  protected constructor(ctx: DurableObjectState, env: Env, createRuntime: (host: ActorHost) => ActorRuntime) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    this.#runtime = createRuntime({
      name: this.name,
      env,
      storage: ctx.storage,
      now: () => Date.now(),
      waitUntil: (promise) => ctx.waitUntil(promise),
      getViewers: (id) => Array.from(this.getConnections(id), this.#getViewer),
    });
  }

  call(name: string, input: unknown): Promise<RpcResponse> {
    return this.#runtime.call(name, input);
  }

  override async alarm(): Promise<void> {
    this.#runtime.alarm();
  }

  override async fetch(request: Request): Promise<Response> {
    try {
      const viewerRequest = parseViewerRequest(request);
      this.#runtime.admit(viewerRequest);
      this.#sendBudget.requireCapacity(viewerRequest.caller.membershipId);
    } catch (error) {
      if (error instanceof RequestError) return Response.json(error, { status: error.status });
      throw error;
    }
    return super.fetch(request);
  }

  override getConnectionTags(_connection: Connection, { request }: ConnectionContext): string[] {
    const { caller } = parseViewerRequest(request);
    return [caller.membershipId, caller.credential.id];
  }

  override onConnect(connection: Connection, { request }: ConnectionContext): void {
    const { caller, params } = parseViewerRequest(request);
    connection.setState(caller);
    try {
      this.#runtime.open(this.#getViewer(connection), params);
    } catch (error) {
      // Handle the error here, because partyserver would send its stack trace to the client.
      logError("socket.open_failed", error);
      connection.close(1011, "Internal error");
    }
  }

  override async onMessage(connection: Connection, frame: WSMessage): Promise<void> {
    if (typeof frame !== "string") return connection.close(1003, "Frames are JSON text");
    if (frame.length > requestLimits.frameChars)
      return connection.close(socketCloseCodes.frameTooLarge, "Frame too large");
    await this.#runtime
      .message(this.#getViewer(connection), frame)
      .catch((error) => logError("socket.frame_failed", error));
  }

  /** Ignores socket errors: a client that disconnects abruptly is not a server error. */
  override onError(): void {}
}

export function createDurableObjectClass<ActorType extends Actor, Calls>(
  definition: ActorDefinition<ActorType, Calls>,
) {
  return class extends ActorObject {
    constructor(ctx: DurableObjectState, env: Env) {
      super(ctx, env, (host) => startActor(definition, host));
    }
  };
}
