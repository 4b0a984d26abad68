import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { queryConversation, runInConversation } from "../../support/conversation.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { waitForTurnEnd } from "../../support/scale/surfaces.ts";
import { createTeam } from "../../support/team.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";

test("an idle conversation with viewers has no alarm, hibernates, and is not woken by pings", async () => {
  const member = await createTeam();
  await setUpScriptedModel(member, ["One", "Two"]);
  const viewers = [await member.openSocket("W/discuss/socket"), await member.openSocket("W/discuss/socket")];
  await sendAndWaitForResponse(member, "How is it going?");
  await Promise.all(viewers.map(waitForTurnEnd));
  await expect.poll(() => runInConversation(member, (_, { storage }) => storage.getAlarm())).toBeNull();
  expect(await queryConversation(member, "SELECT kind FROM jobs")).toEqual([]);

  // Each wake calls `setWebSocketAutoResponse` once, so its call count is the wake count.
  let wakeCount = 0;
  await runInConversation(member, (_, state) => {
    const prototype = Object.getPrototypeOf(state);
    const setAutoResponse = prototype.setWebSocketAutoResponse;
    prototype.setWebSocketAutoResponse = function (pair) {
      if (this.id.equals(state.id)) wakeCount++;
      return setAutoResponse.call(this, pair);
    };
  });
  // Eviction fails if a timer or a request keeps the object in memory.
  await evictDurableObject(getMemberConversationStub(member));

  for (const viewer of viewers) viewer.send("ping");
  await expect.poll(() => viewers.map(({ frames }) => frames.at(-1))).toEqual(["pong", "pong"]);
  expect(wakeCount).toBe(0);

  viewers[0].send({ type: "send", idempotency_key: "again", body: { content: "And now?" } });
  expect((await waitForTurnEnd(viewers[1])).content).toBe("Two");
  expect(wakeCount).toBe(1);
});
