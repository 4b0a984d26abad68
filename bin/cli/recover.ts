import { createClient } from "../../shared/client/index.ts";
import { readSecrets } from "../data-directory.ts";
import { requireHttpUrl } from "./connect.ts";

export async function printRecoveryLink({
  url,
  data,
  setupToken,
}: {
  url: string;
  data: string;
  setupToken?: string;
}): Promise<void> {
  const setup_token = setupToken ?? readSecrets(data)?.SETUP_TOKEN;
  if (!setup_token)
    throw new Error(
      `${data} contains no Colloquy data. Pass the data directory with --data, or SETUP_TOKEN with --setup-token.`,
    );
  const link = await createClient({ baseUrl: requireHttpUrl(url) }).request("POST /api/v1/recovery", { setup_token });
  console.log(`Set a new password at ${link.url}`);
}
