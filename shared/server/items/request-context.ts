import { type AppManifest, type CapabilityResult, capabilityResultSchema } from "../../api/capabilities/schemas.ts";
import type { Caller } from "../../api/core/caller.ts";
import { createForbiddenError, RequestError } from "../../api/core/errors.ts";
import { createId } from "../../api/core/ids.ts";
import { itemLimits } from "../../api/items/limits.ts";
import type { ItemPrincipal, PrefetchedReaderResult, RegisteredApp } from "../../api/items/rpc.ts";
import type { ResourceRef } from "../../api/items/schemas.ts";
import type { Env } from "../platform/env.ts";
import { getWorkspaceStub } from "../platform/object-stubs.ts";
import { createInvalidAppResponseError, requestApp } from "./app-http.ts";
import { getBuiltInManifest, isBuiltInApp } from "./built-in.ts";
import { signProviderToken } from "./tokens.ts";

/** An app in the catalog, as resolved for one caller. */
export interface DiscoveredApp {
  manifest: AppManifest;
  principal: ItemPrincipal;
  /** Null for a built-in app. */
  registered: RegisteredApp | null;
}

export interface ItemRequestOptions {
  env: Env;
  caller: Caller;
  signal?: AbortSignal;
  requestId?: string;
  locale?: string;
  budgetMs?: number;
}

/**
 * Makes one operation's calls to apps, with the caller's permissions and a shared budget. Nothing is cached across
 * operations.
 */
export class ItemRequestContext {
  readonly env: Env;
  readonly caller: Caller;
  readonly requestId: string;
  readonly locale: string;
  readonly #signal: AbortSignal | undefined;
  readonly #deadline: number;
  #callCount = 0;
  #byteCount = 0;
  #prefetchedResults: PrefetchedReaderResult[] = [];

  constructor({ env, caller, signal, requestId, locale, budgetMs }: ItemRequestOptions) {
    this.env = env;
    this.caller = caller;
    this.requestId = requestId ?? createId("req");
    this.locale = locale ?? "en";
    this.#signal = signal;
    this.#deadline = Date.now() + (budgetMs ?? itemLimits.sessionMs);
  }

  get workspace() {
    return getWorkspaceStub(this.env, this.caller.workspaceId);
  }

  throwIfCancelled(): void {
    if (this.#signal?.aborted) throw new RequestError("request_cancelled", "The request was cancelled.");
  }

  /** Also rejects a caller who is no longer a member. */
  async discoverApp(appId: string, prefetchRef?: ResourceRef): Promise<DiscoveredApp | undefined> {
    this.#consumeBudget({ calls: 1 });
    const { principal, app, prefetchedResults } = await this.workspace.discoverApp({
      caller: this.caller,
      appId,
      prefetchRef,
    });
    this.#prefetchedResults = prefetchedResults;
    const manifest = isBuiltInApp(appId) ? getBuiltInManifest(appId) : app?.manifest;
    return manifest && { manifest, principal, registered: app };
  }

  async query(app: DiscoveredApp, localId: string, input: unknown): Promise<CapabilityResult> {
    const { caller } = this;
    const capability = `${app.manifest.appId}.${localId}`;
    if (caller.grant.operations?.includes(capability) === false)
      throw createForbiddenError(`This Agent may not use ${capability}.`);
    this.#consumeBudget({ calls: 1 });
    if (!app.registered) {
      return (
        this.#takePrefetchedResult(capability, input) ?? this.workspace.queryBuiltInApp({ caller, capability, input })
      );
    }
    if (caller.grant.projectIds) throw createForbiddenError("This credential is limited to certain Projects.");

    const timeoutSignal = AbortSignal.timeout(Math.max(1, this.#deadline - Date.now()));
    const { json, bytes } = await requestApp(new URL(`queries/${localId}`, app.registered.url), {
      method: "POST",
      headers: {
        Authorization: `Bearer ${await signProviderToken(this.env, caller, app.principal, app.registered, localId)}`,
        "Content-Type": "application/json",
        "X-Request-ID": this.requestId,
        "X-Cloud-Locale": this.locale,
      },
      body: JSON.stringify({ input }),
      signal: AbortSignal.any([timeoutSignal, ...(this.#signal ? [this.#signal] : [])]),
    }).finally(() => this.throwIfCancelled());
    this.#consumeBudget({ bytes });
    const result = capabilityResultSchema.safeParse(json);
    if (!result.success) throw createInvalidAppResponseError("is not a capability result");
    return result.data;
  }

  /**
   * A prefetched result is used once, and only for the immediately following Query, so that later reads see current
   * permissions.
   */
  #takePrefetchedResult(capability: string, input: unknown): CapabilityResult | undefined {
    const prefetched = this.#prefetchedResults.shift();
    if (prefetched?.capability === capability && prefetched.id === Object(input).id) return prefetched.result;
    this.#prefetchedResults = [];
    return undefined;
  }

  #consumeBudget({ calls = 0, bytes = 0 }): void {
    this.throwIfCancelled();
    this.#callCount += calls;
    this.#byteCount += bytes;
    if (
      this.#callCount > itemLimits.sessionCalls ||
      this.#byteCount > itemLimits.sessionBytes ||
      Date.now() >= this.#deadline
    ) {
      throw new RequestError("deadline_exceeded", "This request has spent its budget of calls, bytes or time.");
    }
  }
}
