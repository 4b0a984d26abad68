import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "../support/http.ts";
import { buildPrefixes } from "./model/prefixes.ts";
import { fakeProtocols, selectDialect } from "./model/protocols.ts";
import { issueReply, takeReply } from "./model/replies.ts";
import { RequestRejection } from "./model/validation.ts";

// A scripted model server on loopback. Each script has its own base URL, `/<id>/v1`, and is configured through
// `/<id>/control`. `test/support/model.ts` documents the reply format and the options.

const MODELS = ["scripted", "scripted-small"];

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "Content-Type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

async function streamReply(script, protocol, reply, context, response) {
  const { chunks } = reply;
  response.writeHead(200, { "Content-Type": protocol.contentType ?? "text/event-stream" });
  response.write(protocol.encodeStart(reply, context) || (protocol.contentType ? "" : ": open\n\n"));
  for (let sentCount = 0; sentCount <= chunks.length && !response.destroyed; sentCount++) {
    if (sentCount === reply.holdAfter) {
      const { promise, resolve } = Promise.withResolvers();
      script.holds.add(resolve);
      await Promise.race([promise, once(response, "close")]);
      script.holds.delete(resolve);
    }
    if (sentCount === reply.cutAfter) return response.end();
    if (sentCount === reply.errorAfter) return response.end(protocol.error("The provider's own words"));
    if (sentCount < chunks.length) response.write(protocol.text(chunks[sentCount], context));
    if (reply.chunkIntervalMs) await sleep(reply.chunkIntervalMs);
  }
  const endEvents = protocol.encodeEnd(reply, context).join("");
  if (!reply.closeDelayMs) return response.end(endEvents);
  response.write(endEvents);
  await sleep(reply.closeDelayMs);
  response.end();
}

/** Returns the `RequestRejection` for an invalid request. Sets `context.prefixes` once the body's schema is valid. */
function findRejection(protocol, context) {
  try {
    protocol.validateSchema?.(context);
    context.prefixes = protocol.toSegments && buildPrefixes(context.model, protocol.toSegments(context.body));
    protocol.validateRules?.(context);
  } catch (error) {
    if (error instanceof RequestRejection) return error;
    throw error;
  }
}

async function handleModelRequest(script, protocol, { path, headers, body }, response) {
  const recordedRequest = { path, headers, body, aborted: false };
  script.requests.push(recordedRequest);
  response.on("close", () => {
    recordedRequest.aborted = !response.writableEnded;
  });
  const { options } = script;
  const model = protocol.path.exec(path).groups?.model ?? body.model;
  const context = {
    body,
    headers,
    model,
    options,
    dialect: selectDialect(protocol, model, options.dialect),
    contextTokens: options.contextTokens ?? Number.POSITIVE_INFINITY,
    issuedReplies: script.issuedReplies.filter((reply) => reply.model === model),
  };
  const rejection = findRejection(protocol, context);
  if (rejection) {
    recordedRequest.rejection = rejection.message;
    // Colloquy never exposes a provider's error text, so a failing test would not show the violated rule.
    if (context.dialect === protocol.dialects?.default)
      console.warn(`The fake model rejected a request: ${rejection.message}`);
    const errorBody = protocol.formatRejection(rejection, context);
    return sendJson(
      response,
      rejection.status,
      errorBody,
      typeof errorBody === "string" && { "Content-Type": "text/event-stream" },
    );
  }
  const scriptedReply = takeReply(script, JSON.stringify(body));
  if (!scriptedReply) return sendJson(response, 400, { error: { message: "The script has no reply left" } });
  const {
    delayMs,
    drop,
    status,
    body: responseBody = { error: { message: "The provider's own words" } },
  } = scriptedReply;
  if (delayMs) await sleep(delayMs);
  if (drop) return response.destroy();
  if (status) return sendJson(response, status, responseBody, scriptedReply.headers);
  const reply = issueReply(script, scriptedReply, context);
  recordedRequest.usage = reply.usage;
  await streamReply(script, protocol, reply, context, response);
}

/** Returns the response to a metadata request, or undefined for an unknown route. */
function getDiscoveryResponse({ options }, { method, path, body }) {
  const scriptedResponse = options.routes?.[`${method} ${path}`];
  if (scriptedResponse) return scriptedResponse;
  if (method === "GET" && path === "/v1/models") {
    const models = MODELS.map((name) => ({ name: `models/${name}`, supportedGenerationMethods: ["generateContent"] }));
    return { data: MODELS.map((name) => ({ id: name })), models };
  }
  return fakeProtocols.map((protocol) => protocol.handleDiscovery?.({ method, path, body, options })).find(Boolean);
}

function applyControlCommand(script, { add = [], release = false, options = {} }) {
  Object.assign(script.options, options);
  script.replies.push(...add.map((reply) => (typeof reply === "string" ? { text: reply } : reply)));
  if (release) for (const resume of script.holds) resume();
  return { recordedRequests: script.requests, heldCount: script.holds.size };
}

const createScript = () => ({
  options: {},
  replies: [],
  requests: [],
  issuedReplies: [],
  cachedHashes: new Set(),
  holds: new Set(),
  callCount: 0,
});

async function routeRequest(scripts, request, response) {
  const [, id, path] = /^\/([^/]*)([^?]*)/.exec(request.url);
  if (id === "scripts") {
    const scriptId = randomUUID();
    scripts.set(scriptId, createScript());
    return sendJson(response, 201, { id: scriptId });
  }
  const script = scripts.get(id);
  if (!script) return sendJson(response, 404, { error: { message: "No such script" } });
  const { method, headers } = request;
  const body = JSON.parse((await text(request)) || "{}");
  if (path === "/control") return sendJson(response, 200, applyControlCommand(script, body));
  const protocol = method === "POST" && fakeProtocols.find((candidate) => candidate.path.test(path));
  if (protocol) return handleModelRequest(script, protocol, { path, headers, body }, response);
  const discoveryResponse = getDiscoveryResponse(script, { method, path, body });
  sendJson(response, discoveryResponse ? 200 : 404, discoveryResponse ?? { error: { message: "No such route" } });
}

export async function startFakeModel() {
  const scripts = new Map();
  const server = createServer((request, response) =>
    routeRequest(scripts, request, response).catch((error) => {
      if (request.complete) console.error("The fake model failed", error);
      response.destroy();
    }),
  );
  const url = await listenOnLoopback(server);
  server.unref();
  return {
    url,
    // The tests' AI binding exists but cannot run, so it must not be the default.
    settings: { FAKE_MODEL_URL: url, MODEL_PROVIDER: "none" },
    stop: () => server.close().closeAllConnections(),
  };
}
