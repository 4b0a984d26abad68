// The app's backend. It serves the page, the app's own API, a Colloquy token for each user, and the provider routes
// that Colloquy calls.
import { join } from "node:path";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { createRemoteJWKSet } from "jose";
import { build, type Rolldown } from "vite";
import { createSampleInventory, demoUsers, listVisibleItems } from "./inventory.ts";
import { createProviderRoutes } from "./provider.ts";

export interface InventoryAppOptions {
  /** This app's own origin. */
  origin: string;
  colloquyUrl: string;
  workspaceId: string;
  /** A service account's token with the scope `assign:admin`. It never leaves the backend. */
  serviceToken: string;
  tokenSeconds?: number;
}

/**
 * Bundles the page in memory. The two aliases are needed only in this repository; elsewhere `colloquy` is an installed
 * package.
 */
async function buildPage(): Promise<Map<string, string>> {
  const clientDirectory = join(import.meta.dirname, "../../shared/client");
  const { output } = (await build({
    root: join(import.meta.dirname, "page"),
    logLevel: "error",
    resolve: {
      alias: {
        "colloquy/client": join(clientDirectory, "index.ts"),
        "colloquy/react": join(clientDirectory, "react/index.ts"),
      },
    },
    build: { write: false },
  })) as Rolldown.RolldownOutput;
  return new Map(output.map((file) => [`/${file.fileName}`, file.type === "chunk" ? file.code : String(file.source)]));
}

const mediaTypes: Record<string, string> = { html: "text/html", js: "text/javascript", css: "text/css" };

export async function createInventoryApp({
  origin,
  colloquyUrl,
  workspaceId,
  serviceToken,
  tokenSeconds,
}: InventoryAppOptions) {
  async function callColloquy(method: string, path: string, body?: object) {
    const response = await fetch(`${colloquyUrl}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${serviceToken}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok)
      throw new Error(
        `Colloquy request ${method} ${path} failed with status ${response.status}: ${await response.text()}`,
      );
    return response.json();
  }

  const inventory = createSampleInventory();
  const pageAssets = await buildPage();
  const provider = createProviderRoutes(inventory, {
    keys: createRemoteJWKSet(new URL("/api/capabilities/v1/jwks.json", colloquyUrl)),
    issuer: colloquyUrl,
    audience: `${origin}/colloquy/manifest`,
    workspaceId,
    serviceAccountId: (await callColloquy("GET", `/workspaces/${workspaceId}`)).me.id,
  });

  // This example has no authentication: anyone can sign in as any user. A real app authenticates here.
  const api = new Hono<{ Variables: { user?: (typeof demoUsers)[number] } }>()
    .use((c, next) => {
      c.set(
        "user",
        demoUsers.find(({ id }) => id === getCookie(c, "inventory_user")),
      );
      return next();
    })
    .post("/sign-in/:id", (c) => {
      setCookie(c, "inventory_user", c.req.param("id"), { httpOnly: true, sameSite: "Strict" });
      return c.redirect("/", 303);
    })
    .get("/start", (c) => {
      const { user } = c.var;
      return c.json({
        users: demoUsers,
        user,
        items: user ? listVisibleItems(inventory, user.id) : [],
        colloquyUrl,
        workspaceId,
      });
    })
    .post("/colloquy-token", async (c) => {
      const { user } = c.var;
      if (!user) return c.json({ message: "Sign in first." }, 401);
      const memberPath = `/service/members/${encodeURIComponent(user.id)}`;
      await callColloquy("PUT", memberPath, { name: user.name });
      const { token } = await callColloquy("POST", `${memberPath}/tokens`, { expires_in: tokenSeconds });
      return c.json({ token }, 200, { "Cache-Control": "no-store" });
    });

  return new Hono()
    .route("/colloquy", provider)
    .route("/api", api)
    .get("*", (c) => {
      const path = c.req.path === "/" ? "/index.html" : c.req.path;
      const mediaType = mediaTypes[path.slice(path.lastIndexOf(".") + 1)];
      const content = pageAssets.get(path);
      return content && mediaType
        ? c.body(content, 200, { "Content-Type": `${mediaType}; charset=utf-8` })
        : c.notFound();
    });
}
