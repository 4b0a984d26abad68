import { type Client, createClient } from "../../shared/client/index.ts";

export interface ConnectionOptions {
  url: string;
  token: string;
}

export function requireHttpUrl(url: string): string {
  if (/^https?:$/.test(URL.parse(url)?.protocol ?? "")) return url;
  throw new Error(`${url} is not a full HTTP(S) URL, such as http://127.0.0.1:8787.`);
}

/** Creates a client for the Workspace that `token` belongs to. */
export async function connectClient({ url, token }: ConnectionOptions): Promise<Client> {
  const options = { baseUrl: requireHttpUrl(url), token };
  const { workspace_id } = await createClient(options).request("GET /api/v1/caller", {}, { retries: 1 });
  return createClient({ ...options, workspaceId: workspace_id });
}
