import { createWrappedBundle } from "./wrapped-bundle.ts";

// workerd runs alarms by the real clock, so each advance runs the alarms that it makes due, and awaits their work.
const ADJUSTABLE_CLOCK_SOURCE = `
let offsetMs = 0;
const RealDate = Date;
globalThis.Date = class extends RealDate {
  constructor(...args) { super(...(args.length > 0 ? args : [Date.now()])); }
  static now() { return RealDate.now() + offsetMs; }
};
const conversationNames = new Set();
export const { Workspace, DiscussionRun, ItemChat } = main;
export class Conversation extends main.Conversation {
  #backgroundTasks = [];
  constructor(ctx, env) {
    super(ctx, env);
    conversationNames.add(this.name);
    const waitUntil = ctx.waitUntil.bind(ctx);
    ctx.waitUntil = (promise) => (this.#backgroundTasks.push(promise), waitUntil(promise));
  }
  async awaitBackgroundTasks() {
    while (this.#backgroundTasks.length > 0) await Promise.allSettled(this.#backgroundTasks.splice(0));
  }
  async runDueAlarm() {
    if ((await this.ctx.storage.getAlarm()) <= Date.now()) await this.alarm();
    await this.awaitBackgroundTasks();
  }
}
export default {
  async fetch(request, env, ctx) {
    if (!request.url.endsWith("/api/advance-clock")) return main.default.fetch(request, env, ctx);
    const stubs = [...conversationNames].map((name) => env.CONVERSATION.getByName(name));
    await Promise.all(stubs.map((stub) => stub.awaitBackgroundTasks()));
    offsetMs += await request.json();
    await Promise.all(stubs.map((stub) => stub.runDueAlarm()));
    return new Response();
  },
};
`;

/** Copies Colloquy's bundle to `outputDirectory`, and wraps it so that `advanceClock` can move its clock. */
export const createAdjustableClockBundle = (sourceDirectory, outputDirectory) =>
  createWrappedBundle(sourceDirectory, outputDirectory, ADJUSTABLE_CLOCK_SOURCE);

export async function advanceClock(url, durationMs) {
  const response = await fetch(`${url}/api/advance-clock`, { method: "POST", body: String(durationMs) });
  if (!response.ok)
    throw new Error(`Advancing the clock failed with status ${response.status}: ${await response.text()}`);
}
