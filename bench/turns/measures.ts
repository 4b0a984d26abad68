import { setTimeout as sleep } from "node:timers/promises";
import { computeMedian, measureCpuMs, measureDurationMs, measureMedian } from "../support/measurement.ts";
import { fetchWriteCount } from "../support/write-counter.ts";

const QUESTION = "How is the launch going?";
const WINDOW_MS = 4000;
/** Long enough for the alarms and outbox jobs that a turn schedules to finish. */
const SETTLE_DELAY_MS = 4000;
const RESUME_TIMEOUT_MS = 60_000;

async function repeatSequentially(count, action) {
  const results = [];
  while (results.length < count) results.push(await action());
  return results;
}

const createViewer = async (harness, historyLength = 0) =>
  harness.connect(await harness.createConversation(historyLength));

async function warmUpServer(harness) {
  const viewer = await createViewer(harness);
  await repeatSequentially(20, () => viewer.runTurn(QUESTION));
}

/** Runs turns back to back on every viewer for `WINDOW_MS`. Turns in progress at the end are awaited and counted. */
async function measureWindow(viewers) {
  let turnCount = 0;
  const startedAt = performance.now();
  const runTurns = async (viewer) => {
    for (; performance.now() - startedAt < WINDOW_MS; turnCount++) await viewer.runTurn(QUESTION);
  };
  const cpuMs = await measureCpuMs(() => Promise.all(viewers.map(runTurns)));
  return { perSecond: turnCount / ((performance.now() - startedAt) / 1000), cpuMs: cpuMs / turnCount };
}

async function measureThroughput(harness) {
  await warmUpServer(harness);
  const viewers = await repeatSequentially(50, () => createViewer(harness));
  await Promise.all(viewers.map((viewer) => viewer.runTurn(QUESTION)));
  const windowSamples = await repeatSequentially(3, () => measureWindow(viewers));
  return {
    turnsPerSecond: computeMedian(windowSamples.map((sample) => sample.perSecond)),
    cpuUnpaced: computeMedian(windowSamples.map((sample) => sample.cpuMs)),
  };
}

async function measurePacedTurns(harness) {
  await warmUpServer(harness);
  const conversation = await harness.createConversation(0);
  const viewer = await harness.connect(conversation);
  await viewer.runTurn(QUESTION);
  harness.model.paced = true;
  const measureTurnCpuMs = () => measureMedian(5, () => measureCpuMs(() => viewer.runTurn(QUESTION)));
  const cpuPaced = await measureTurnCpuMs();
  const [passiveViewer] = await repeatSequentially(99, () => harness.connect(conversation));
  await sleep(200);
  const initialBytes = passiveViewer.bytes;
  const cpuWithViewers = await measureTurnCpuMs();
  return { cpuPaced, cpuWithViewers, viewerKb: (passiveViewer.bytes - initialBytes) / 5 / 1000 };
}

async function measureHistoryScaling(harness) {
  await warmUpServer(harness);
  const [shortConversation, mediumConversation, longConversation] = [
    await harness.createConversation(10),
    await harness.createConversation(1000),
    await harness.createConversation(10_000),
  ];
  const viewers = [
    await harness.connect(shortConversation),
    await harness.connect(mediumConversation),
    await harness.connect(longConversation),
  ];
  for (const viewer of viewers) await viewer.runTurn(QUESTION);
  await sleep(SETTLE_DELAY_MS);
  // Samples are interleaved, so that a transient disk slowdown affects all history sizes equally.
  const samples = viewers.map(() => []);
  for (let round = 0; round < 15; round++) {
    for (const [sizeIndex, viewer] of viewers.entries())
      samples[sizeIndex].push(await sleep(100).then(() => viewer.runTurn(QUESTION)));
  }
  const [firstText10, firstText1000, firstText10000] = samples.map(computeMedian);
  const coldOpen = await measureMedian(5, async () => {
    await harness.restart();
    // Warms the isolate through another conversation, so that only the measured Durable Object is cold.
    await repeatSequentially(5, shortConversation.loadHistory);
    return measureDurationMs(longConversation.loadHistory);
  });
  return { firstText10, firstText1000, firstText10000, coldOpen };
}

async function measureRowsWritten(harness) {
  const viewer = await createViewer(harness);
  await viewer.runTurn(QUESTION);
  await sleep(SETTLE_DELAY_MS);
  harness.model.paced = true;
  const initialWriteCount = await fetchWriteCount(harness.url);
  await repeatSequentially(5, () => viewer.runTurn(QUESTION));
  await sleep(SETTLE_DELAY_MS);
  return { rows: ((await fetchWriteCount(harness.url)) - initialWriteCount) / 5 };
}

/** Measures the time from a restart until the model receives the request again, with no client connected. */
async function measureResumeTime(harness) {
  const viewer = await createViewer(harness);
  harness.model.paced = true;
  viewer.startTurn(QUESTION);
  await sleep(1000);
  const initialRequestCount = harness.model.requestCount;
  await harness.restart({ kill: true });
  const startedAt = performance.now();
  while (harness.model.requestCount === initialRequestCount && performance.now() - startedAt < RESUME_TIMEOUT_MS)
    await sleep(20);
  return {
    resumeSeconds:
      harness.model.requestCount > initialRequestCount ? (performance.now() - startedAt) / 1000 : undefined,
  };
}

export const turnMeasures = {
  throughput: measureThroughput,
  paced: measurePacedTurns,
  history: measureHistoryScaling,
  rows: measureRowsWritten,
  resume: measureResumeTime,
};
