import { startFakeInventory } from "../../fakes/inventory.ts";
import { startFakeModel } from "../../fakes/model.ts";
import { startFakePushService } from "../../fakes/push.ts";
import { startFakeVoiceProvider } from "../../fakes/voice.ts";

/** Starts each fake server on loopback. Their `settings` become bindings of the Worker under test. */
export async function setup(project) {
  const fakeServers = await Promise.all([
    startFakeInventory(),
    startFakeModel(),
    startFakePushService(),
    startFakeVoiceProvider(),
  ]);
  project.provide("fakeSettings", Object.assign({}, ...fakeServers.map((fake) => fake.settings)));
  return () => Promise.all(fakeServers.map((fake) => fake.stop()));
}
