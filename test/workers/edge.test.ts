import { exports } from "cloudflare:workers";
import { expect, test } from "vitest";

const fetchPath = (path, init) => exports.default.fetch(`http://colloquy.test${path}`, init);

test("/health responds without a credential", async () => {
  const response = await fetchPath("/health");
  expect(await response.json()).toEqual({ status: "ok" });
  expect(response.headers.get("Cache-Control")).toBe("private, no-store");
});

test("G13: an unknown route returns 404 with the request id, and an unsupported method returns 405", async () => {
  const notFoundResponse = await fetchPath("/api/v1/nothing", { headers: { "X-Request-ID": "mine-1" } });
  expect(notFoundResponse.status).toBe(404);
  expect((await notFoundResponse.json()).error).toMatchObject({ code: "not_found", request_id: "mine-1" });
  expect((await fetchPath("/health", { method: "DELETE" })).status).toBe(405);
});
