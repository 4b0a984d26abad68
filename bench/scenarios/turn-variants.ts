import { withScenarioHarness } from "../support/harness.ts";
import { measureCpuMs, measureDurationMs } from "../support/measurement.ts";
import { inviteMembers, openMemberViewer } from "../support/members.ts";

const CONVERSATION_COUNT = 20;
const WARM_UP_TURN_COUNT = 3;
const TURNS_PER_CONVERSATION = 12;
const QUESTION = "How is the launch going?";

const createHttpSender = (member) => (frame) => {
  const { idempotency_key: key, body } = JSON.parse(frame);
  return member.requestOk("POST W/discuss/turns", body, { key });
};

const variants = {
  "Chat completions": {},
  "Sent over HTTP": { getOptions: (member) => ({ send: createHttpSender(member) }) },
  "With a tool call first": { callsToolFirst: true, expectedModelCalls: 2 },
  "A direct request, with no model": {
    text: "Comment on ASG-1: Ready for review",
    getOptions: () => ({ isExpectedAnswer: (answer) => answer.includes("ASG-1") }),
    expectedModelCalls: 0,
  },
  Anthropic: { provider: "anthropic" },
  "Workers AI": { provider: "workers-ai" },
};

async function setDefaultProvider({ model }, owner, provider) {
  const endpointConfig = provider === "workers-ai" ? {} : { base_url: model.url, api_key: "bench" };
  const { id } = await owner.requestOk("POST /api/v1/ai-providers", {
    name: provider,
    provider,
    default_model: "bench",
    ...endpointConfig,
  });
  await owner.requestOk("PUT W/default-model", { ai_provider_id: id });
}

async function measureVariant(
  harness,
  { provider, text = QUESTION, getOptions, callsToolFirst = false, expectedModelCalls = 1 },
) {
  const owner = await harness.createTeam({ sampleData: true });
  if (provider) await setDefaultProvider(harness, owner, provider);
  harness.model.callsToolFirst = callsToolFirst;
  const members = await inviteMembers(owner, CONVERSATION_COUNT);
  const viewers = await Promise.all(members.map((member) => openMemberViewer(harness, member)));
  const runTurnsConcurrently = (turnsPerViewer) =>
    Promise.all(
      viewers.map(async (viewer, index) => {
        for (let turn = 0; turn < turnsPerViewer; turn++) await viewer.runTurn(text, getOptions?.(members[index]));
      }),
    );
  await runTurnsConcurrently(WARM_UP_TURN_COUNT);
  const initialRequestCount = harness.model.requestCount;
  let durationMs = 0;
  const cpuMs = await measureCpuMs(async () => {
    durationMs = await measureDurationMs(() => runTurnsConcurrently(TURNS_PER_CONVERSATION));
  });
  for (const viewer of viewers) viewer.close();
  const turnCount = CONVERSATION_COUNT * TURNS_PER_CONVERSATION;
  const callsPerTurn = (harness.model.requestCount - initialRequestCount) / turnCount;
  if (Math.floor(callsPerTurn) !== expectedModelCalls)
    throw new Error(`Expected ${expectedModelCalls} model calls per turn, got ${callsPerTurn}`);
  return [turnCount / (durationMs / 1000), cpuMs / turnCount];
}

/** Measures each turn variant, unpaced, in a separate Workspace. */
export default () =>
  withScenarioHarness(async (harness) => {
    await measureVariant(harness, {});
    const rows = [];
    for (const [name, variant] of Object.entries(variants))
      rows.push([name, ...(await measureVariant(harness, variant))]);
    return [[`${CONVERSATION_COUNT} conversations`, "Turns a second", "CPU a turn, ms"], ...rows];
  });
