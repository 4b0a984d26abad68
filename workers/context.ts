import type { Caller } from "../shared/api/core/caller.ts";
import type {
  OperationInput,
  OperationName,
  OperationNameByOwner,
  OperationOutput,
  Operations,
} from "../shared/api/operations.ts";
import type { Env } from "../shared/server/platform/env.ts";
import type { SignedInAccount } from "./auth/account.ts";

/** One incoming request, before authentication. */
export interface RequestContext {
  readonly env: Env;
  readonly request: Request;
  readonly requestId: string;
  /** The deployment's public origin, with no trailing slash. */
  readonly publicUrl: string;
  /** Headers to add to the response, and an optional override of the operation's default status. */
  readonly reply: { headers: Headers; status?: number };
  waitUntil(promise: Promise<unknown>): void;
}

export interface RequestIdentity {
  caller?: Caller;
  account?: SignedInAccount;
}

export interface EdgeContext extends RequestContext {
  readonly idempotencyKey: string | undefined;
  /** Runs any operation as `caller`, with all its validation and permission checks. */
  runAsCaller(
    caller: Caller,
    name: OperationName,
    args: Record<string, unknown>,
    idempotencyKey?: string,
  ): Promise<unknown>;
}

export interface MemberContext extends EdgeContext {
  readonly caller: Caller;
}

export interface AccountContext extends EdgeContext {
  readonly account: SignedInAccount;
}

type HandlerContext<Definition> = Definition extends { auth: "none" }
  ? EdgeContext
  : Definition extends { auth: "account" }
    ? AccountContext
    : MemberContext;

type HandlerResult<Name extends OperationName> = Operations[Name] extends { responseMediaType: string }
  ? Response
  : OperationOutput<Name>;

export type EdgeHandlers = {
  [Name in OperationNameByOwner<"edge">]: (
    context: HandlerContext<Operations[Name]>,
    input: OperationInput<Name>,
  ) => HandlerResult<Name> | Promise<HandlerResult<Name>>;
};

export const defineEdgeHandlers = <Name extends keyof EdgeHandlers = never>(handlers: Pick<EdgeHandlers, Name>) =>
  handlers;
