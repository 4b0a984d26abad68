import type { RpcResponse } from "../../api/core/rpc.ts";

export interface ObjectStub {
  call(name: string, input: unknown): Promise<RpcResponse>;
  fetch(url: string, init?: RequestInit): Promise<Response>;
}

export interface ObjectNamespace {
  getByName(name: string): ObjectStub;
}

/** The bindings of wrangler.toml and the deployment's settings. */
export interface Env {
  WORKSPACE: ObjectNamespace;
  CONVERSATION: ObjectNamespace;
  DISCUSSION_RUN: ObjectNamespace;
  ITEM_CHAT: ObjectNamespace;
  DIRECTORY: D1Database;
  FILES: R2Bucket;
  OAUTH_KV: KVNamespace;
  AI?: Ai;

  /** The secret from which every signing and encryption key is derived. */
  COLLOQUY_SECRET: string;
  SETUP_TOKEN?: string;
  PUBLIC_URL?: string;
  ALLOWED_ORIGINS?: string;

  MODEL_PROVIDER?: string;
  MODEL_BASE_URL?: string;
  MODEL_NAME?: string;
  MODEL_API_KEY?: string;
  MODEL_CONTEXT_TOKENS?: string;

  SEARCH_PROVIDER?: string;
  SEARCH_BASE_URL?: string;
  SEARCH_API_KEY?: string;

  VOICE_BASE_URL?: string;
  VOICE_MODEL?: string;
  VOICE_API_KEY?: string;

  OIDC_ISSUER?: string;
  OIDC_CLIENT_ID?: string;
  OIDC_CLIENT_SECRET?: string;
  OIDC_NAME?: string;

  /** Origins of push services that subscriptions may use in addition to the browser vendors' own. */
  PUSH_ORIGINS?: string;
}
