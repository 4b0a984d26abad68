import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { createLocalJWKSet } from "jose";
import { createSampleInventory } from "../../examples/inventory/inventory.ts";
import { createProviderRoutes } from "../../examples/inventory/provider.ts";

// Serves one instance of the example provider per test, at `/<id>`. `/<id>/control` configures it and returns the calls
// that it received.

/**
 * A fault applies to paths that end in its `path`. It replaces the response or, with `hold`, delays it until the faults
 * are replaced.
 */
async function handleRequest(instance, request, path) {
  const bodyText = await request.clone().text();
  const call = { path, headers: Object.fromEntries(request.headers), input: bodyText && JSON.parse(bodyText).input };
  instance.calls.push(call);
  request.signal.addEventListener("abort", () => Object.assign(call, { aborted: true }));
  const fault = instance.faults.find((candidate) => path.endsWith(candidate.path));
  if (fault?.hold) await instance.released.promise;
  if (fault && !fault.hold) {
    const body = typeof fault.body === "string" ? fault.body : JSON.stringify(fault.body ?? {});
    return new Response(body + " ".repeat(fault.padding ?? 0), { status: fault.status ?? 200, headers: fault.headers });
  }
  return instance.provider.fetch(new Request(new URL(path, request.url), request));
}

export async function startFakeInventory() {
  const instances = new Map();
  const app = new Hono()
    .post("/instances", async (c) => {
      const { jwks, issuer, workspaceId } = await c.req.json();
      const id = crypto.randomUUID();
      const url = new URL(`/${id}`, c.req.url).href;
      const inventory = createSampleInventory();
      const trust = { keys: createLocalJWKSet(jwks), issuer, audience: `${url}/manifest`, workspaceId };
      instances.set(id, { inventory, trust, provider: createProviderRoutes(inventory, trust), calls: [], faults: [] });
      return c.json({ url });
    })
    .post("/:id/control", async (c) => {
      const instance = instances.get(c.req.param("id"));
      const { put = {}, faults, trust } = await c.req.json();
      for (const [listName, changes] of Object.entries(put)) {
        const existingRecord = instance.inventory[listName].find(({ id }) => id === changes.id);
        if (existingRecord)
          Object.assign(existingRecord, changes, { access: { ...existingRecord.access, ...changes.access } });
        else instance.inventory[listName].push(changes);
      }
      Object.assign(instance.trust, trust);
      if (faults) {
        instance.released?.resolve();
        Object.assign(instance, { faults, released: Promise.withResolvers() });
      }
      return c.json({ calls: instance.calls });
    })
    .all("/:id/*", (c) =>
      handleRequest(instances.get(c.req.param("id")), c.req.raw, c.req.path.replace(/^\/[^/]+/, "")),
    );

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    settings: { FAKE_INVENTORY_URL: url },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
