import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { rootDirectory } from "./build.ts";
import { getOrCreateSecrets, lockDataDirectory, STATE_DIRECTORY } from "./data-directory.ts";
import { migrateD1 } from "./migrate-d1.ts";

export interface ServerOptions {
  dataDirectory: string;
  host?: string;
  /** 0 selects a free port. */
  port: number;
  settings: Record<string, string>;
  /** The directory of the Worker bundle. Defaults to `dist/worker`; benchmarks override it. */
  bundleDirectory?: string;
  /** Called with each line that the Worker logs. */
  onLog?: (line: string) => void;
}

export function listBundleModules(directory = join(rootDirectory, "dist/worker")) {
  const moduleTypes = { ".js": "ESModule", ".sql": "Text", ".wasm": "CompiledWasm", ".bin": "Data" } as const;
  const otherModules = readdirSync(directory).flatMap((name) => {
    const type = moduleTypes[extname(name) as keyof typeof moduleTypes];
    return type && name !== "index.js" ? [{ type, path: join(directory, name) }] : [];
  });
  return {
    modulesRoot: directory,
    modules: [{ type: "ESModule" as const, path: join(directory, "index.js") }, ...otherModules],
  };
}

/** Calls `onSpawn` for each workerd process. Miniflare does not expose the pid, and respawns workerd after a crash. */
function watchRuntimeSpawns(onSpawn: (pid: number) => void): () => void {
  const listener = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => basename(child.spawnfile).startsWith("workerd") && onSpawn(child.pid as number));
  };
  subscribe("child_process", listener);
  return () => unsubscribe("child_process", listener);
}

/** Serves the built Worker on workerd, with all state in `options.dataDirectory`. */
export async function startServer(options: ServerOptions) {
  const lock = lockDataDirectory(options.dataDirectory);
  const stopWatchingSpawns = watchRuntimeSpawns(lock.recordRuntime);
  let miniflare: Miniflare | undefined;
  async function stop() {
    stopWatchingSpawns();
    await Promise.resolve(miniflare?.dispose()).finally(lock[Symbol.dispose]);
  }
  try {
    const { dataDirectory, host = "127.0.0.1", port, onLog, bundleDirectory } = options;
    const bindings = { ...getOrCreateSecrets(dataDirectory), ...options.settings };
    const stateDirectory = join(dataDirectory, STATE_DIRECTORY);
    const { workerOptions } = unstable_getMiniflareWorkerOptions(join(rootDirectory, "wrangler.toml"));
    // Workers AI exists only on Cloudflare.
    const { ai: _ai, modulesRules: _rules, ...localOptions } = workerOptions as Record<string, unknown>;
    await migrateD1(stateDirectory, workerOptions.d1Databases as Record<string, { id: string }>);
    miniflare = new Miniflare(
      convertV4MiniflareOptions({
        ...localOptions,
        ...listBundleModules(bundleDirectory),
        name: "colloquy",
        host,
        port,
        bindings,
        cf: false,
        resourcePersistencePath: stateDirectory,
        handleStructuredLogs: ({ message }) => onLog?.(message),
      }),
    );
    const url = (await miniflare.ready).origin;
    return { url, setupToken: bindings.SETUP_TOKEN, stop };
  } catch (error) {
    await stop().catch(() => {});
    if (Object(error).code !== "ERR_ADDRESS_IN_USE") throw error;
    throw new Error(`Port ${options.port} is in use. Stop what is using it, or choose another with PORT or --port.`);
  }
}
