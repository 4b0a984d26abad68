/** Reads the whole body of a request or response. Throws `createTooLargeError()` as soon as it exceeds `maxBytes`. */
export async function readBodyWithLimit(
  { body }: Body,
  maxBytes: number,
  createTooLargeError: () => Error,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of body ?? []) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw createTooLargeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
