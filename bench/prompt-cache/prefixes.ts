function countCommonPrefixBytes(firstBuffer, secondBuffer) {
  let count = 0;
  while (count < firstBuffer.length && firstBuffer[count] === secondBuffer[count]) count++;
  return count;
}

/** Serializes a chat completions `body` in the order in which providers cache it: tools, system text, messages. */
export function toCacheOrder(body) {
  const { tools = [], messages } = JSON.parse(body);
  return Buffer.from([...tools, ...messages].map((item) => JSON.stringify(item)).join("\n"));
}

/** Sums the bytes of `bodies`, and the longest prefix that each shares with one of the `lookback` bodies before it. */
export function measurePrefixReuse(bodies, lookback = 1) {
  let totalBytes = 0;
  let repeatedBytes = 0;
  for (const [index, body] of bodies.entries()) {
    const earlierBodies = bodies.slice(Math.max(0, index - lookback), index);
    totalBytes += body.length;
    repeatedBytes += Math.max(0, ...earlierBodies.map((earlierBody) => countCommonPrefixBytes(body, earlierBody)));
  }
  return { totalBytes, repeatedBytes };
}
