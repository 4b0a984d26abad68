import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "./http.ts";

class ApiError extends Error {
  constructor(status, errorCode) {
    super("Rejected by the fake Cloudflare API");
    Object.assign(this, { status, code: errorCode });
  }
}

function requireResource(value, errorCode) {
  if (!value) throw new ApiError(404, errorCode);
  return value;
}

/**
 * Returns the routes that wrangler calls during a deploy, as `[pattern, handler]` pairs, for an initially empty
 * `account`.
 */
function createRoutes(account) {
  const requireWorker = () => requireResource(account.worker, 10007);
  const createResource = (kind, resource) => {
    account.events.push(`create ${kind}`);
    account[kind] = resource;
    return resource;
  };
  return [
    [/^GET d1\/database$/, () => [account.database ?? []].flat()],
    [/^POST d1\/database$/, async (body) => createResource("database", { ...(await body.json()), uuid: randomUUID() })],
    [/^GET d1\/database\/[^/]+$/, () => requireResource(account.database, 7404)],
    [
      /^POST d1\/database\/[^/]+\/query$/,
      async (body) => {
        const { sql } = await body.json();
        if (/INSERT INTO "?d1_migrations/.test(sql)) account.events.push("migrate");
        const results = /^\s*SELECT/i.test(sql) ? account.sqlite.prepare(sql).all() : (account.sqlite.exec(sql) ?? []);
        return [{ results, success: true, meta: { duration: 1 } }];
      },
    ],
    [/^GET r2\/buckets$/, () => ({ buckets: [account.bucket ?? []].flat() })],
    [/^GET r2\/buckets\/[^/]+$/, () => requireResource(account.bucket, 10006)],
    [/^POST r2\/buckets$/, async (body) => createResource("bucket", await body.json())],
    [/^GET storage\/kv\/namespaces$/, () => [account.namespace ?? []].flat()],
    [
      /^POST storage\/kv\/namespaces$/,
      async (body) => createResource("namespace", { ...(await body.json()), id: "kv" }),
    ],
    [/^GET workers\/services\/colloquy$/, () => requireWorker() && { default_environment: { script: { tag: "tag" } } }],
    [/^GET workers\/scripts$/, () => (account.worker ? [{ id: "colloquy" }] : [])],
    [/^GET workers\/scripts\/colloquy\/settings$/, () => ({ bindings: requireWorker().bindings })],
    [/^GET workers\/scripts\/colloquy\/deployments$/, () => requireWorker() && { deployments: [] }],
    [/^POST workers\/scripts\/colloquy\/assets-upload-session$/, () => ({ jwt: "assets", buckets: [] })],
    [
      /^PUT workers\/scripts\/colloquy$/,
      async (body) => {
        const upload = JSON.parse((await body.formData()).get("metadata"));
        const findInheritedBinding = ({ name }) => account.worker.bindings.find((binding) => binding.name === name);
        const bindings = upload.bindings.map((binding) =>
          binding.type === "inherit" ? findInheritedBinding(binding) : binding,
        );
        if (!upload.keep_bindings?.includes("secret_text")) account.secrets = {};
        account.events.push("upload");
        account.worker = { ...upload, bindings };
        return { id: "colloquy", etag: "etag", deployment_id: randomUUID().replaceAll("-", "") };
      },
    ],
    [
      /^GET workers\/workers\/colloquy$/,
      () => requireWorker() && { subdomain: { enabled: true, url: "https://colloquy.example.workers.dev" } },
    ],
    [/^GET workers\/subdomain$/, () => ({ subdomain: "example" })],
    [/^(GET|POST) workers\/scripts\/colloquy\/subdomain$/, () => ({ enabled: true, previews_enabled: true })],
    [
      /^GET workers\/scripts\/colloquy\/secrets$/,
      () => requireWorker() && Object.keys(account.secrets).map((name) => ({ name })),
    ],
    [
      /^PATCH workers\/scripts\/colloquy\/secrets-bulk$/,
      async (body) => {
        for (const [name, { text }] of Object.entries((await body.json()).secrets)) account.secrets[name] = text;
        account.events.push("set secrets");
        return {};
      },
    ],
  ];
}

/** Starts a fake Cloudflare API on loopback. Requests that match `account.rejectedRoutePattern` get a 403. */
export async function startCloudflareApi() {
  const account = {
    events: [],
    secrets: {},
    sqlite: new DatabaseSync(":memory:"),
    rejectedRoutePattern: undefined,
    unknownRoutes: [],
  };
  const routes = createRoutes(account);
  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url.split("?")[0].replace(/^\/accounts\/\w+\//, "")}`;
    const body = new Response(await buffer(request), { headers: { "Content-Type": request.headers["content-type"] } });
    response.setHeader("Content-Type", "application/json");
    try {
      if (account.rejectedRoutePattern?.test(route)) throw new ApiError(403, 9999);
      const handler = routes.find(([pattern]) => pattern.test(route))?.[1];
      if (!handler) account.unknownRoutes.push(route);
      response.end(JSON.stringify({ success: true, errors: [], result: await requireResource(handler, 7003)(body) }));
    } catch ({ status = 400, code: errorCode, message }) {
      response
        .writeHead(status)
        .end(JSON.stringify({ success: false, errors: [{ code: errorCode, message }], result: null }));
    }
  });
  const url = await listenOnLoopback(server);
  onTestFinished(() => server.close().closeAllConnections());
  return { account, url };
}
