import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { rootDirectory } from "../../bin/build.ts";
import { generateHistory, openViewer } from "../support/viewer.ts";

const baselinesDirectory = join(rootDirectory, "bench/baselines");
const compatibilityDate = "2026-12-08";

function defineBaseline(name, entryName, bindings = {}) {
  return {
    name,
    classNames: ["Chat"],
    buildBundle() {
      if (!existsSync(join(baselinesDirectory, "node_modules")))
        execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: baselinesDirectory });
      const outputDirectory = join(rootDirectory, "dist/bench", entryName);
      const wranglerPath = join(rootDirectory, "node_modules/wrangler/bin/wrangler.js");
      execFileSync(
        process.execPath,
        [
          wranglerPath,
          "deploy",
          `${entryName}.js`,
          "--dry-run",
          "--config",
          "wrangler.toml",
          "--outdir",
          outputDirectory,
        ],
        { cwd: baselinesDirectory },
      );
      renameSync(join(outputDirectory, `${entryName}.js`), join(outputDirectory, "index.js"));
      return outputDirectory;
    },
    async serve({ bundle, dataDirectory, port, model }) {
      const modules = ["index.js", "main.js"].map((name) => ({ type: "ESModule", path: join(bundle, name) }));
      const miniflare = new Miniflare(
        convertV4MiniflareOptions({
          name: entryName,
          modulesRoot: bundle,
          modules: modules.filter(({ path }) => existsSync(path)),
          compatibilityDate,
          compatibilityFlags: ["nodejs_compat"],
          durableObjects: { Chat: { className: "Chat", useSQLite: true } },
          bindings: { ...bindings, MODEL_BASE_URL: model.url },
          resourcePersistencePath: dataDirectory,
          host: "127.0.0.1",
          port,
          cf: false,
          handleStructuredLogs() {},
        }),
      );
      return { url: (await miniflare.ready).origin, stop: () => miniflare.dispose() };
    },
  };
}

async function seedMessages(url, messages) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(messages) });
  if (response.status >= 300)
    throw new Error(`Seeding ${url} failed with status ${response.status}: ${await response.text()}`);
}

const toUiMessage = ({ role, content }, id = randomUUID()) => ({ id, role, parts: [{ type: "text", text: content }] });

/**
 * The SDK's default client uploads the whole transcript with each send. With `isLean`, only the new message is sent.
 */
function createPeerProtocol(transcript, isLean) {
  let answerId = randomUUID();
  return {
    buildFrame(content) {
      transcript.push(toUiMessage({ role: "user", content }));
      const body = JSON.stringify({ messages: isLean ? transcript.slice(-1) : transcript, trigger: "submit-message" });
      return JSON.stringify({ type: "cf_agent_use_chat_request", id: randomUUID(), init: { method: "POST", body } });
    },
    parseFrame(frame, previousText) {
      if (frame.type !== "cf_agent_use_chat_response") return undefined;
      const chunk = frame.body ? JSON.parse(frame.body) : {};
      answerId = chunk.messageId ?? answerId;
      const text = previousText + (chunk.type === "text-delta" ? chunk.delta : "");
      if (frame.done) transcript.push(toUiMessage({ role: "assistant", content: text }, answerId));
      return { text, done: frame.done };
    },
  };
}

const definePeerClient = (isLean) => (server) => async (historyLength) => {
  const url = `${server.url}/agents/chat/${randomUUID()}`;
  if (historyLength > 0)
    await seedMessages(
      url,
      generateHistory(historyLength).map((message) => toUiMessage(message)),
    );
  const loadHistory = async () => (await fetch(`${url}/get-messages`)).json();
  return { loadHistory, connect: async () => openViewer(url, {}, createPeerProtocol(await loadHistory(), isLean)) };
};

export const peerBaseline = { ...defineBaseline("Peer", "peer"), createConversationFactory: definePeerClient(false) };

export const leanPeerBaseline = {
  ...defineBaseline("Peer, lean client", "peer"),
  createConversationFactory: definePeerClient(true),
};

/** Creates a peer with the system text, tools and tool results in `prompt`. */
export const createPeerWithTools = (prompt) => ({
  ...defineBaseline("Peer", "peer-with-tools", { PROMPT: prompt }),
  createConversationFactory: definePeerClient(true),
});

const floorProtocol = {
  buildFrame: (text) => text,
  parseFrame: (frame, previousText) => ({ text: previousText + frame.text, done: frame.done }),
};

export const floorBaseline = {
  ...defineBaseline("Floor", "floor"),
  createConversationFactory: (server) => async (historyLength) => {
    const url = `${server.url}/${randomUUID()}`;
    if (historyLength > 0) await seedMessages(url, generateHistory(historyLength));
    return { loadHistory: async () => (await fetch(url)).json(), connect: () => openViewer(url, {}, floorProtocol) };
  },
};
