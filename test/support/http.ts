import { once } from "node:events";

/** POSTs `body` as JSON to `url`, and returns the parsed response body. */
export const postJson = async (url, body = {}) =>
  (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();

/** Makes `server` listen on a free loopback port, and returns its HTTP origin. */
export async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
