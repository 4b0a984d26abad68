import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";

let state = 0;

export function setSeed(seed: number) {
  state = crypto.createHash("sha256").update(String(seed)).digest().readInt32LE();
}

/** Returns a number in [0, 1): a counter hashed with MurmurHash3's finalizer. */
export function sampleFloat() {
  state = (state + 0x9e3779b9) | 0;
  let hash = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

export const sampleBoolean = (probability: number) => sampleFloat() < probability;

export const sampleInteger = (min: number, max: number) => min + Math.floor(sampleFloat() * (max - min + 1));

export const pickRandomItem = <Item>(items: readonly Item[]) => items[sampleInteger(0, items.length - 1)];

function fillRandomBytes(array) {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = sampleInteger(0, 255);
  return array;
}

/**
 * Replaces `Math.random` and the `crypto` generators, so that every id, token and jitter in this process derives from
 * the seed.
 */
export function installSeededRandom() {
  Math.random = sampleFloat;
  globalThis.crypto.getRandomValues = fillRandomBytes;
  crypto.randomBytes = (size) => fillRandomBytes(Buffer.alloc(size));
  globalThis.crypto.randomUUID = () => crypto.randomBytes(16).toString("hex");
  syncBuiltinESMExports();
}
