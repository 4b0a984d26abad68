import { AssertionError } from "node:assert";
import { createHash } from "node:crypto";
import { DAY, HOUR, MINUTE } from "../../shared/utilities/time.ts";
import { createTeamFactory } from "../support/member.ts";
import { runRandomAction } from "./actions.ts";
import { checkConversation } from "./checks/conversation.ts";
import { checkAlarms, checkStoredState } from "./checks/storage.ts";
import { checkWorkspace, readChanges } from "./checks/workspace.ts";
import { installVirtualClock, resetClock, runUntil, sleepVirtual } from "./platform/clock.ts";
import {
  restoreInitialState,
  SETUP_TOKEN,
  saveInitialState,
  simulatedObjects,
  simulatedTransport,
} from "./platform/deployment.ts";
import { faultConfig, historyLog, InjectedFault, writeTrace } from "./platform/faults.ts";
import { fetchModel, MODEL_URL } from "./platform/model.ts";
import { installSeededRandom, pickRandomItem, sampleBoolean, sampleInteger, setSeed } from "./platform/random.ts";
import { watchConversation, watchThread, watchWorkspace } from "./viewers.ts";

const CLIENT_COUNT = 4;
const ACTIONS_PER_CLIENT = 3;

/** Logged errors and unhandled rejections that were not caused by an injected fault. */
let unexpectedErrors: string[] = [];

function handleErrorLog(line) {
  const { event, error, frames } = JSON.parse(line);
  historyLog.print?.(`        ${event} ${error}`);
  const isWrappedOrRequestError = /queryWithCache|core\/errors|platform\/object-stubs|toAccessError/.test(frames?.[0]);
  if (error !== "InjectedFault" && !(error === "Error" && isWrappedOrRequestError)) unexpectedErrors.push(line);
}

/**
 * Replaces the process's clock, randomness, `fetch` and console, then creates through the real routes the team that
 * every history starts with.
 */
export async function setUpSimulation(print) {
  installVirtualClock();
  installSeededRandom();
  globalThis.fetch = fetchModel;
  console.log = () => {};
  console.error = handleErrorLog;
  process.on("unhandledRejection", (error) => error instanceof InjectedFault || unexpectedErrors.push(error.stack));
  // Preload the lazy modules: an import takes real time, which would make a history nondeterministic.
  await Promise.all([import("../../workers/parsers/files/read.ts"), import("../../workers/parsers/files/text.ts")]);

  const owner = await createTeamFactory(simulatedTransport, SETUP_TOKEN)();
  const members = [owner, await owner.invite(), await owner.invite()];
  const project = await owner.requestOk("POST W/projects", { name: "Simulated", key: "SIM" });
  const task = await owner.requestOk("POST W/tasks", { project_id: project.id, title: "Keep every promise" });
  const model = { name: "Model", provider: "custom", default_model: "scripted", base_url: MODEL_URL };
  const { id: ai_provider_id } = await owner.requestOk("POST /api/v1/ai-providers", model);
  await owner.requestOk("PUT W/default-model", { ai_provider_id });
  const participants = ["Ann", "Bob"].map((name) => ({ name, prompt: `Speak as ${name}` }));
  const panelBody = { project_id: project.id, name: "Review", ai_provider_id, participants };
  const panel = await owner.requestOk("POST /api/v1/discussions", panelBody);
  await owner.requestOk("POST W/specialists", { definition_id: "task_revisor" });
  await runUntil(sleepVirtual(MINUTE));
  saveInitialState();
  historyLog.print = print;
  return { owner, members, project, task, panel, item: { type: "tasks.task", id: task.id } };
}

/**
 * Samples separate fault rates for each history, because a high rate of one fault can mask the bugs that another would
 * expose.
 */
function sampleFaultRates() {
  const sampleRate = (maxRate) => pickRandomItem([0, maxRate / 8, maxRate / 3, maxRate]);
  return {
    call: sampleBoolean(0.05) ? 0.7 : sampleRate(0.3),
    D1: sampleRate(0.2),
    R2: sampleRate(0.4),
    model: sampleRate(0.5),
    alarm: sampleRate(0.5),
    reset: sampleRate(0.1),
  };
}

async function injectDisruptions(history) {
  while (history.isInjectingFaults) {
    const object = pickRandomItem([...simulatedObjects.values()]);
    const disruption = pickRandomItem(["hibernate", "hibernate", "reset", "disconnect"]);
    if (disruption === "hibernate") object.hibernate();
    else if (disruption === "reset") object.reset("between events");
    else pickRandomItem(object.sockets)?.close(1006);
    await sleepVirtual(sampleInteger(1, history.maxDisruptionIntervalMs));
  }
}

async function simulateHistory(team) {
  const history = {
    ...team,
    isInjectingFaults: true,
    maxDisruptionIntervalMs: pickRandomItem([400, 2000, 8000]),
    credits: pickRandomItem([12, 1000, 1000, 1000]),
    /** Every request sent and its response, grouped by kind. */
    requests: { sends: [], decisions: [], comments: [], posts: [], runs: [], reminders: [], files: [], removals: [] },
    markerCount: 0,
    viewers: [],
  };
  await team.owner.requestOk("PUT W/billing", { plan: "team", credits: history.credits });
  history.members = team.members.map((member) => ({ ...member }));
  for (const member of history.members) member.conversationViewer = watchConversation(history, member);
  watchThread(history, pickRandomItem(history.members));
  watchWorkspace(history, pickRandomItem(history.members));

  faultConfig.rates = sampleFaultRates();
  writeTrace(JSON.stringify(faultConfig.rates));
  injectDisruptions(history);
  const runClient = async (member) => {
    for (let count = 0; count < ACTIONS_PER_CLIENT; count++) {
      await sleepVirtual(sampleInteger(0, pickRandomItem([30, 600])));
      await runRandomAction(history, member);
    }
  };
  await Promise.all(Array.from({ length: CLIENT_COUNT }, () => runClient(pickRandomItem(history.members))));
  // With no viewers connected, only an alarm can wake an object.
  if (sampleBoolean(0.5)) for (const viewer of history.viewers) viewer.disconnect();
  await sleepVirtual(sampleInteger(0, 6000));
  history.isInjectingFaults = false;
  faultConfig.rates = {};
  await sleepVirtual(pickRandomItem([2 * HOUR, 2 * DAY]));

  checkStoredState(history);
  for (const viewer of history.viewers) viewer.reconnect();
  await sleepVirtual(MINUTE);
  const changes = await readChanges(history);
  for (const member of history.members) if (!member.isRemoved) await checkConversation(history, member, changes);
  await checkWorkspace(history, changes);
}

/** Runs one history. The result depends only on `seed`, not on earlier histories. */
export async function runHistory(team, seed) {
  resetClock();
  setSeed(seed);
  restoreInitialState();
  Object.assign(faultConfig, { skipLatency: false, rates: {} });
  Object.assign(historyLog, { counts: {}, digest: createHash("sha256") });
  unexpectedErrors = [];
  const failure = await runUntil(simulateHistory(team), checkAlarms).then(
    () => unexpectedErrors[0],
    (error) => (error instanceof AssertionError ? error.message : error.stack),
  );
  return { failure, counts: historyLog.counts, digest: historyLog.digest.digest("hex") };
}
