import { advanceClock, createAdjustableClockBundle } from "../support/adjustable-clock.ts";
import { createPeerWithTools } from "../systems/baselines.ts";
import { colloquySystem } from "../systems/colloquy.ts";
import { withTurnHarness } from "../turns/harness.ts";
import { measurePrefixReuse, toCacheOrder } from "./prefixes.ts";
import { generateScript, TURN_COUNT } from "./script.ts";

/** Runs the script in one conversation, and returns the raw body of every model request, summaries included. */
async function recordRequests({ model, createConversation, connect }, beforeTurn) {
  const { turns, generateSummary } = generateScript();
  const conversation = await createConversation(0);
  const viewer = await connect(conversation);
  const bodies = [];
  for (const { delayMs, message, call, answer } of turns) {
    model.getReply = (body) => {
      bodies.push(body);
      const { tools, messages } = JSON.parse(body);
      if (!tools) return { text: generateSummary() };
      return call && messages.at(-1).role !== "tool" ? { call } : { text: answer };
    };
    await beforeTurn?.(delayMs);
    await viewer.runTurn(message, { isExpectedAnswer: (text) => text.trim() === answer });
  }
  return { bodies, history: await conversation.loadHistory(), turns };
}

async function recordColloquyRequests(harness) {
  const startedAt = Date.now();
  const { bodies, history, turns } = await recordRequests(harness, (delayMs) => advanceClock(harness.url, delayMs));
  const expectedMs = turns.reduce((total, { delayMs }) => total + delayMs, 0);
  const elapsedMs = Math.max(...history.messages.map(({ created_at }) => Date.parse(created_at))) - startedAt;
  if (elapsedMs < expectedMs) throw new Error(`The Worker's clock moved by ${elapsedMs} ms, expected ${expectedMs} ms`);
  return bodies;
}

/** Extracts the system text, the tools and the tool results from Colloquy's request `bodies`. */
function extractPrompt(bodies) {
  const requests = bodies.map((body) => JSON.parse(body));
  const results = requests.flatMap(({ messages }) => messages).filter(({ role }) => role === "tool");
  return {
    system: requests[0].messages[0].content,
    tools: requests[0].tools.map((tool) => tool.function),
    resultsByCallId: Object.fromEntries(results.map(({ tool_call_id, content }) => [tool_call_id, content])),
  };
}

function summarizeRequests(bodies) {
  const formatShare = ({ repeatedBytes, totalBytes }) => `${((100 * repeatedBytes) / totalBytes).toFixed(1)}%`;
  const orderedBodies = bodies.map(toCacheOrder);
  const rawReuse = measurePrefixReuse(bodies);
  const cacheReuse = measurePrefixReuse(orderedBodies, Number.POSITIVE_INFINITY);
  return {
    "Bytes that repeat the previous request's prefix, as sent": formatShare(rawReuse),
    "The same in cache order": formatShare(measurePrefixReuse(orderedBodies)),
    "The same against any earlier request": formatShare(cacheReuse),
    "Model requests": bodies.length,
    "Of those, summaries": bodies.filter((body) => !JSON.parse(body).tools).length,
    "Bytes sent (KB)": rawReuse.totalBytes / 1000,
    "Bytes that repeat no earlier prefix (KB)": (cacheReuse.totalBytes - cacheReuse.repeatedBytes) / 1000,
  };
}

/** Measures how much of each model request a prompt cache could serve, and returns a table. `alone` skips the peer. */
export async function comparePromptCaching({ alone = false } = {}) {
  const bundle = await colloquySystem.buildBundle();
  const options = { wrapBundle: createAdjustableClockBundle };
  const bodies = await withTurnHarness(colloquySystem, bundle, options, recordColloquyRequests);
  const columns = { [colloquySystem.name]: summarizeRequests(bodies) };
  if (!alone) {
    // The peer's prompt holds no time, so its clock is irrelevant.
    const peer = createPeerWithTools(extractPrompt(bodies));
    columns[peer.name] = summarizeRequests(
      (await withTurnHarness(peer, peer.buildBundle(), {}, recordRequests)).bodies,
    );
  }
  const summaries = Object.values(columns);
  const rows = Object.keys(summaries[0]).map((label) => [label, ...summaries.map((summary) => summary[label])]);
  return [[`${TURN_COUNT} turns, a tool call in every third`, ...Object.keys(columns)], ...rows];
}
