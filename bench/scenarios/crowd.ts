import { setTimeout as sleep } from "node:timers/promises";
import { measureWithProbe } from "../../test/support/probe.ts";
import { buildResultTable, withScenarioHarness } from "../support/harness.ts";
import { computeMedian, computeQuantile, getResidentMib, measureDurationMs } from "../support/measurement.ts";
import { inviteMembers, openMemberViewer } from "../support/members.ts";

const MEMBER_COUNT = 200;
/** Conversation sockets per member. Each member also has one Workspace socket. */
const VIEWERS_PER_MEMBER = 4;
const CONCURRENT_TURN_COUNT = 50;
const ROUND_COUNT = 3;

async function connectMember(harness, member) {
  const viewers = [];
  while (viewers.length < VIEWERS_PER_MEMBER) viewers.push(await openMemberViewer(harness, member));
  return { viewers, workspaceSocket: await member.openSocket("W/realtime") };
}

/** Measures the time from a Task update until every member's Workspace socket has received the invalidation. */
function measureFanOutMs(owner, connections) {
  for (const { workspaceSocket } of connections) workspaceSocket.frames.length = 0;
  return measureDurationMs(async () => {
    await owner.requestOk("PATCH W/tasks/ASG-1", { title: `Changed at ${Date.now()}` });
    while (connections.some(({ workspaceSocket }) => workspaceSocket.frames.length === 0)) await sleep(1);
  });
}

/** Opens 1,000 sockets for 200 members of one Workspace, 50 of whom receive paced answers concurrently. */
export default () =>
  withScenarioHarness(async (harness) => {
    const owner = await harness.createTeam({ sampleData: true });
    const members = await inviteMembers(owner, MEMBER_COUNT);
    const initialMib = getResidentMib();
    const connections = [];
    for (const member of members) connections.push(await connectMember(harness, member));
    const connectedMib = getResidentMib();

    harness.model.paced = true;
    const activeViewerGroups = connections.slice(0, CONCURRENT_TURN_COUNT).map(({ viewers }) => viewers);
    const [firstTextSamples, turnDurationSamples, fanOutSamples, memorySamples] = [[], [], [], []];
    async function runTurns([viewer]) {
      for (let round = 0; round < ROUND_COUNT; round++) {
        turnDurationSamples.push(
          await measureDurationMs(async () => firstTextSamples.push(await viewer.runTurn("How is the launch going?"))),
        );
      }
    }
    async function updateTaskRepeatedly() {
      for (; turnDurationSamples.length < CONCURRENT_TURN_COUNT * ROUND_COUNT; await sleep(500)) {
        fanOutSamples.push(await measureFanOutMs(owner, connections));
        memorySamples.push(getResidentMib());
      }
    }
    const { latenciesMs } = await measureWithProbe(
      () => owner.requestOk("GET W/tasks/ASG-2"),
      () => Promise.all([updateTaskRepeatedly(), ...activeViewerGroups.map(runTurns)]),
    );
    await sleep(200);
    if (
      activeViewerGroups.some(([sender, ...otherViewers]) => otherViewers.some(({ bytes }) => bytes < sender.bytes / 2))
    ) {
      throw new Error("A viewer received less than half as many bytes as the socket that sent the turn");
    }
    return buildResultTable(
      `${MEMBER_COUNT * (VIEWERS_PER_MEMBER + 1)} sockets, ${CONCURRENT_TURN_COUNT} answers at once`,
      {
        "send to first text, median, ms": computeMedian(firstTextSamples),
        "send to first text, 99th percentile, ms": computeQuantile(firstTextSamples, 0.99),
        "whole answer (the model takes 2,800), median, ms": computeMedian(turnDurationSamples),
        "reading a Task meanwhile, median, ms": computeMedian(latenciesMs),
        "reading a Task meanwhile, 99th percentile, ms": computeQuantile(latenciesMs, 0.99),
        "a change reaches all 200 members, median, ms": computeMedian(fanOutSamples),
        "workerd before the sockets, MiB": initialMib,
        "with the sockets open and 200 conversations awake, MiB": connectedMib,
        "at most while answering, MiB": Math.max(...memorySamples),
      },
    );
  });
