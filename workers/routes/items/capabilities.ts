import type { CapabilityResult } from "../../../shared/api/capabilities/schemas.ts";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import { requireGrant } from "../../../shared/api/core/permission.ts";
import { extractAppId } from "../../../shared/api/items/ids.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import { type ChatOperation, chatOperations } from "../../../shared/api/items/operations.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { ItemAction } from "../../../shared/server/items/actions.ts";
import { findDeclaration } from "../../../shared/server/items/manifest.ts";
import { createUnknownCapabilityError, queryApp } from "../../../shared/server/items/queries.ts";
import { reviewItemAction } from "../../../shared/server/items/review.ts";
import { getCallerOrigin, getProviderSigningKeys } from "../../../shared/server/items/tokens.ts";
import { logInfo } from "../../../shared/server/platform/log.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { readCapabilityCatalog } from "./catalog.ts";
import { createItemRequestContext } from "./request-context.ts";

type CapabilityCall = OperationInput<"capability.query">;

function resolveChatOperation({ app_id, local_id }: CapabilityCall, effect: "read" | "write"): ChatOperation {
  const name = `chat.${local_id}` as ChatOperation;
  if (app_id !== "chat" || chatOperations[name]?.effect !== effect) throw createUnknownCapabilityError();
  return name;
}

function rejectIdempotencyKey({ request }: MemberContext): void {
  if (!request.headers.has("Idempotency-Key")) return;
  throw new RequestError("idempotency_key_not_allowed", "Only an Action takes an Idempotency-Key.");
}

/** Logs one execution of `callback`: the caller, the capability and the outcome, but no payload. */
async function withCapabilityLogging(
  context: MemberContext,
  call: CapabilityCall,
  callback: () => Promise<unknown>,
): Promise<CapabilityResult> {
  const { caller, requestId, reply } = context;
  const startedAt = Date.now();
  let errorCode: string | undefined;
  try {
    return (await callback()) as CapabilityResult;
  } catch (error) {
    errorCode = error instanceof RequestError ? error.code : "internal_error";
    throw error;
  } finally {
    logInfo("capability", {
      request_id: requestId,
      capability: errorCode === "capability_not_found" ? undefined : `${call.app_id}.${call.local_id}`,
      origin: getCallerOrigin(caller),
      membership_id: caller.membershipId,
      replayed: reply.headers.has("Idempotent-Replayed"),
      code: errorCode,
      ms: Date.now() - startedAt,
    });
  }
}

export const capabilityHandlers = defineEdgeHandlers({
  "capability.catalog": readCapabilityCatalog,
  "capability.keys": ({ env, reply }) => {
    reply.headers.set("Cache-Control", "public, max-age=300");
    return { keys: [getProviderSigningKeys(env).publicJwk] };
  },

  "capability.query": (context, call) =>
    withCapabilityLogging(context, call, async () => {
      rejectIdempotencyKey(context);
      if (call.app_id === "chat")
        return context.runAsCaller(context.caller, resolveChatOperation(call, "read"), call.input);
      const itemContext = createItemRequestContext(context, itemLimits.queryMs);
      return queryApp(itemContext, await itemContext.discoverApp(call.app_id), call.local_id, call.input);
    }),

  async "capability.resource.read"(context, { type, id }) {
    if (type === "chat.message")
      return (await context.runAsCaller(context.caller, "chat.message.read", { id })) as CapabilityResult;
    const itemContext = createItemRequestContext(context, itemLimits.queryMs);
    const appId = extractAppId(type);
    const app = await itemContext.discoverApp(appId);
    const readerQueryId = app && findDeclaration(app.manifest.types, type.slice(appId.length + 1))?.reader;
    return queryApp(itemContext, app, requireFound(readerQueryId, "That type"), { id });
  },

  "capability.action": (context, call) =>
    withCapabilityLogging(context, call, () =>
      context.runAsCaller(context.caller, resolveChatOperation(call, "write"), call.input, context.idempotencyKey),
    ),

  async "capability.review"(context, call) {
    const name = resolveChatOperation(call, "write");
    requireGrant(name, chatOperations[name], context.caller);
    rejectIdempotencyKey(context);
    const action = { name, input: parseInput(chatOperations[name].input, call.input) } as ItemAction;
    return { data: (await reviewItemAction(createItemRequestContext(context), action)).review };
  },
});
