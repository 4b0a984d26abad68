import { resolve } from "node:path";
import { startServer } from "../server.ts";

const SETTING_NAME_PATTERN =
  /^(COLLOQUY_SECRET|SETUP_TOKEN|PUBLIC_URL|ALLOWED_ORIGINS|PUSH_ORIGINS|(MODEL|SEARCH|VOICE|OIDC)_\w+)$/;
const URL_SETTING_PATTERN = /_(URL|ISSUER)$/;

function readSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const settings = Object.entries(env).filter(([name]) => SETTING_NAME_PATTERN.test(name)) as [string, string][];
  for (const [name, value] of settings) {
    if (URL_SETTING_PATTERN.test(name) && !/^https?:$/.test(URL.parse(value)?.protocol ?? "")) {
      throw new Error(`${name} must be a full http:// or https:// URL.`);
    }
  }
  return Object.fromEntries(settings);
}

/** Exits without draining requests: accepted writes are already on disk, and unfinished work resumes on restart. */
function stopOnSignal(stopServer: () => Promise<void>): void {
  const { promise: signalReceived, resolve: handleSignal } = Promise.withResolvers<void>();
  void signalReceived.then(stopServer).then(() => process.exit(0));
  // Miniflare's own handlers would exit before the data directory is unlocked.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal).on(signal, handleSignal);
}

export async function runServer({ port, host, data }: { port: number; host: string; data: string }): Promise<void> {
  const settings = readSettings(process.env);
  const server = await startServer({ dataDirectory: resolve(data), host, port, settings, onLog: console.log });
  stopOnSignal(server.stop);
  const { set_up } = await (await fetch(`${server.url}/api/v1/deployment`)).json();
  const publicUrl = new URL(settings.PUBLIC_URL ?? server.url).origin;
  console.log(`Colloquy is running at ${publicUrl}`);
  // The token can also reset the operator's password, so it is logged only while it is needed.
  if (!set_up) console.log(`Set it up at ${publicUrl}/setup#token=${encodeURIComponent(server.setupToken)}`);
}
