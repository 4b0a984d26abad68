const ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const ID_TIME_DIGITS = 10;
const ID_RANDOM_DIGITS = 16;

/** Returns a string that sorts at or before every id generated at `epochMs`, and after every earlier id. */
export function getIdLowerBound(prefix: string, epochMs: number): string {
  let digits = "";
  for (let quotient = Math.max(0, epochMs); digits.length < ID_TIME_DIGITS; quotient = Math.floor(quotient / 32)) {
    digits = ID_ALPHABET[quotient % 32] + digits;
  }
  return `${prefix}_${digits}`;
}

/**
 * Returns an id made of `prefix`, the time in milliseconds and 80 random bits. Ids from the same millisecond are
 * unordered.
 */
export function createId(prefix: string, epochMs = Date.now()): string {
  let id = getIdLowerBound(prefix, epochMs);
  for (const byte of crypto.getRandomValues(new Uint8Array(ID_RANDOM_DIGITS))) id += ID_ALPHABET[byte % 32];
  return id;
}
