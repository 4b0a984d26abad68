import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Ollama } from "ollama";
import { listenOnLoopback } from "../support/http.ts";
import { generateTinyModel } from "./tiny-model.ts";

const START_TIMEOUT_MS = 120_000;

async function findFreePort() {
  const server = createServer();
  const { port } = new URL(await listenOnLoopback(server));
  await server[Symbol.asyncDispose]();
  return port;
}

/** Runs `command` with a temporary HOME and no inherited settings, and waits until `healthPath` answers. */
async function startProcess(command, healthPath, configure) {
  const homeDirectory = mkdtempSync(join(tmpdir(), "colloquy-model-server-"));
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const { args, env } = configure({ homeDirectory, port });
  const child = spawn(command, args, { env: { PATH: process.env.PATH, HOME: homeDirectory, ...env } });
  let output = "";
  let hasExited = false;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const exited = once(child, "exit")
    .catch((error) => (output += `${error.message}. Is ${command} on PATH?`))
    .finally(() => (hasExited = true));
  async function stop() {
    if (child.signalCode) console.error(`${command} was ended by ${child.signalCode}:\n${output.slice(-4000)}`);
    child.kill();
    await exited;
    rmSync(homeDirectory, { recursive: true, force: true });
  }
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await fetch(url + healthPath).catch(() => undefined))?.ok) {
    if (hasExited || Date.now() > deadline) {
      await stop();
      throw new Error(`${command} did not start:\n${output}`);
    }
    await sleep(100);
  }
  return { url, stop };
}

/** `template` is Jinja source, or the name of a built-in template. */
export const startLlamaCpp = ({ template, contextTokens, isEndless = false }) =>
  startProcess("llama-server", "/health", ({ homeDirectory, port }) => {
    const modelPath = join(homeDirectory, "tiny.gguf");
    writeFileSync(modelPath, generateTinyModel({ isEndless }));
    const options = { model: modelPath, host: "127.0.0.1", port, "ctx-size": contextTokens, parallel: 1, threads: 1 };
    return {
      args: [
        ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]),
        ...["--offline", "--no-webui", template.includes("{%") ? "--jinja" : "--no-jinja", "--chat-template", template],
      ],
    };
  });

/** Starts Ollama with its default context length, and with `models`: `{name: {template, parameters, ...modelOptions}}`. */
export async function startOllama(models) {
  const server = await startProcess("ollama", "/api/version", ({ port }) => ({
    args: ["serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" },
  }));
  try {
    for (const [model, { template, parameters, ...modelOptions }] of Object.entries(models)) {
      const file = generateTinyModel(modelOptions);
      const digest = `sha256:${createHash("sha256").update(file).digest("hex")}`;
      await fetch(`${server.url}/api/blobs/${digest}`, { method: "POST", body: file });
      const request = { model, template, files: { "tiny.gguf": digest }, parameters: { num_thread: 1, ...parameters } };
      await new Ollama({ host: server.url }).create(request);
    }
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}

/** Forwards requests under `pathPrefix` to `targetUrl`. Records each chat request as `{path, body, status, responseText, isAborted}`. */
export async function startRecordingProxy(targetUrl, pathPrefix = "/") {
  const exchanges = [];
  const server = createServer(async (request, response) => {
    const { url: path, method, headers } = request;
    if (!path.startsWith(pathPrefix)) return response.writeHead(404).end();
    const body = await text(request);
    const exchange = { path, status: 0, responseText: "", isAborted: false };
    if (path.includes("/chat")) exchanges.push(Object.assign(exchange, { body: JSON.parse(body) }));
    const upstream = httpRequest(targetUrl + path, { method, headers }, (upstreamResponse) => {
      exchange.status = upstreamResponse.statusCode;
      upstreamResponse.on("data", (chunk) => (exchange.responseText += chunk));
      pipeline(upstreamResponse, response.writeHead(exchange.status, upstreamResponse.headers), () => {});
    });
    upstream.on("error", () => response.destroy()).end(body);
    response.on("close", () => {
      // Colloquy never exposes a server's error text, which a failing test needs.
      if (exchange.status >= 400) console.warn(`${path} returned ${exchange.status}: ${exchange.responseText}`);
      exchange.isAborted = !response.writableEnded;
      if (exchange.isAborted) upstream.destroy();
    });
  });
  return { url: await listenOnLoopback(server), exchanges, stop: () => server.close().closeAllConnections() };
}
