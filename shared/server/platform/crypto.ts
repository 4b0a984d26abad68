import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { Env } from "./env.ts";

// Every function here is synchronous, so that it can be called inside a transaction.

type SecretEnv = Pick<Env, "COLLOQUY_SECRET">;

export const hashSha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest("hex");

export const generateRandomToken = (byteCount = 32) => randomBytes(byteCount).toString("base64url");

export const isSameSecret = (a: string, b: string) =>
  timingSafeEqual(Buffer.from(hashSha256(a)), Buffer.from(hashSha256(b)));

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Returns the SHA-256 of `value` as JSON with sorted keys, so that key order does not affect the hash. */
export const hashCanonicalJson = (value: unknown) => hashSha256(JSON.stringify(value, sortKeys));

/** Derives a 32-byte key for `purpose` from `COLLOQUY_SECRET`. */
export function deriveKey(env: SecretEnv, purpose: string): Buffer {
  if (!env.COLLOQUY_SECRET) throw new Error("COLLOQUY_SECRET is not set");
  return createHmac("sha256", env.COLLOQUY_SECRET).update(purpose).digest();
}

export const createSignature = (env: SecretEnv, purpose: string, text: string) =>
  createHmac("sha256", deriveKey(env, purpose)).update(text).digest("base64url");

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts a value that is stored and must be read back later, such as a provider's API key. */
export function encryptText(env: SecretEnv, plaintext: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", deriveKey(env, "seal"), iv);
  const ciphertext = Buffer.concat([cipher.update(plaintext, "utf8"), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString("base64url");
}

export function decryptText(env: SecretEnv, encryptedText: string): string {
  const bytes = Buffer.from(encryptedText, "base64url");
  const decipher = createDecipheriv("aes-256-gcm", deriveKey(env, "seal"), bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString("utf8");
}
