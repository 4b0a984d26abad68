import { createDecipheriv, createECDH, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { jwtVerify } from "jose";
import { listenOnLoopback } from "../support/http.ts";

/** Decrypts a push message as a browser does (RFC 8291 and RFC 8188). */
function decryptMessage({ curve, auth }, body) {
  const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const deriveKey = (secret, salt, info, length) => Buffer.from(hkdfSync("sha256", secret, salt, info, length));
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), curve.getPublicKey(), senderKey]);
  const secret = deriveKey(curve.computeSecret(senderKey), auth, info, 32);
  const key = deriveKey(secret, salt, "Content-Encoding: aes128gcm\0", 16);
  const cipher = createDecipheriv("aes-128-gcm", key, deriveKey(secret, salt, "Content-Encoding: nonce\0", 12));
  cipher.setAuthTag(record.subarray(-16));
  const paddedPlaintext = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
  return JSON.parse(paddedPlaintext.subarray(0, paddedPlaintext.lastIndexOf(2)).toString());
}

/** Verifies the VAPID Authorization header as a push service does (RFC 8292). */
async function verifySender(header, audience) {
  const [, token, publicKey] = /^vapid t=(.+), k=(.+)$/.exec(header);
  const point = Buffer.from(publicKey, "base64url");
  const jwk = { kty: "EC", crv: "P-256", x: point.toString("base64url", 1, 33), y: point.toString("base64url", 33) };
  const { payload } = await jwtVerify(token, jwk, { audience, algorithms: ["ES256"], requiredClaims: ["exp", "sub"] });
  return { publicKey, contact: payload.sub };
}

/**
 * A fake push service that also acts as the subscribed browsers. `POST /devices {statuses}` returns a subscription
 * whose first pushes get those statuses. A GET of its endpoint lists the decrypted pushes.
 */
export async function startFakePushService() {
  const devices = new Map();
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const device = devices.get(request.url);
    if (request.url === "/devices") {
      const newDevice = { curve: createECDH("prime256v1"), auth: randomBytes(16), pushes: [], ...JSON.parse(body) };
      const path = `/push/${randomUUID()}`;
      devices.set(path, newDevice);
      const keys = { p256dh: newDevice.curve.generateKeys("base64url"), auth: newDevice.auth.toString("base64url") };
      return response.end(JSON.stringify({ endpoint: url + path, expirationTime: null, keys }));
    }
    if (request.method === "GET") return response.end(JSON.stringify(device.pushes));
    try {
      if (request.headers["content-encoding"] !== "aes128gcm" || !request.headers.ttl || body.length > 4096) {
        throw new Error("A push message needs Content-Encoding aes128gcm, a TTL header and at most 4096 bytes");
      }
      const sender = await verifySender(request.headers.authorization, url);
      const status = device.statuses?.shift() ?? 201;
      device.pushes.push({ status, notice: decryptMessage(device, body), ...sender });
      response.writeHead(status).end();
    } catch (error) {
      device.pushes.push({ status: 400, error: error.message });
      response.writeHead(400).end();
    }
  });
  const url = await listenOnLoopback(server);
  return { url, settings: { PUSH_ORIGINS: url }, stop: () => server.close().closeAllConnections() };
}
