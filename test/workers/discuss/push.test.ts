import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { isPushService } from "../../../durable-objects/conversation/push/services.ts";
import { createTeam } from "../../support/team.ts";
import { waitForMessagesOfKind } from "../support/messages.ts";
import { advanceClockTo, createMemberReminder, patchMemberPreferences } from "../support/scheduling.ts";
import { createLaunchProject } from "../support/tasks.ts";

const SUBSCRIPTIONS_ROUTE = "W/discuss/push-subscriptions";

const createDevice = async (statuses = []) =>
  (await fetch(`${env.PUSH_ORIGINS}/devices`, { method: "POST", body: JSON.stringify({ statuses }) })).json();

async function subscribeDevice(client, statuses = []) {
  const subscription = await createDevice(statuses);
  const { id } = await client.requestOk(`POST ${SUBSCRIPTIONS_ROUTE}`, subscription);
  return { id, subscription, listPushes: async () => (await fetch(subscription.endpoint)).json() };
}

const listDeviceIds = async (member) =>
  (await member.requestOk(`GET ${SUBSCRIPTIONS_ROUTE}`)).items.map(({ id }) => id);

describe("Web Push", () => {
  it("sends a reminder, signed and encrypted, only after the member has opted in", async () => {
    const member = await createTeam();
    const device = await subscribeDevice(member);
    await createMemberReminder(member, Date.now(), { title: "Before opting in" });
    await waitForMessagesOfKind(member, "reminder");
    await patchMemberPreferences(member, { push_enabled: true });
    await createMemberReminder(member, Date.now(), { title: "東".repeat(500), note: "京".repeat(4000) });
    const [, message] = await waitForMessagesOfKind(member, "reminder", 2);
    await expect.poll(device.listPushes).toEqual([
      {
        status: 201,
        publicKey: (await member.requestOk(`GET ${SUBSCRIPTIONS_ROUTE}`)).public_key,
        contact: "http://colloquy.test",
        notice: {
          tag: message.id,
          title: `${"東".repeat(199)}…`,
          body: `${"京".repeat(299)}…`,
          href: `/w/${member.workspaceId}/discuss?message=${message.id}`,
        },
      },
    ]);
  });

  it("sends an Inbox entry only to its recipient", async () => {
    const owner = await createTeam();
    const ana = await owner.invite("member", { name: "Ana" });
    const [ownerDevice, anaDevice] = [await subscribeDevice(owner), await subscribeDevice(ana)];
    for (const subscriber of [owner, ana]) await patchMemberPreferences(subscriber, { push_enabled: true });
    await (await createLaunchProject(owner)).createTask("Ship it", { assignee: "Ana" });
    await expect
      .poll(anaDevice.listPushes)
      .toMatchObject([{ notice: { body: "Inbox", title: expect.stringContaining("ASG-1") } }]);
    expect(await ownerDevice.listPushes()).toEqual([]);
  });

  it("deletes a subscription after 410, and retries after 503", async () => {
    const member = await createTeam();
    const [expiredDevice, unavailableDevice] = [
      await subscribeDevice(member, [410]),
      await subscribeDevice(member, [503]),
    ];
    await patchMemberPreferences(member, { push_enabled: true });
    await createMemberReminder(member, Date.now());
    await expect.poll(() => listDeviceIds(member)).toEqual([unavailableDevice.id]);
    await expect.poll(unavailableDevice.listPushes).toHaveLength(1);
    await advanceClockTo(member, Date.now() + 60_000);
    await expect.poll(unavailableDevice.listPushes).toMatchObject([{ status: 503 }, { status: 201 }]);
    expect(await expiredDevice.listPushes()).toHaveLength(1);
  });

  it("sends nothing to a device that has signed out or was removed", async () => {
    const member = await (await createTeam()).invite();
    const [signedOutDevice, removedDevice, activeDevice] = [
      await subscribeDevice(member.session),
      await subscribeDevice(member),
      await subscribeDevice(member),
    ];
    await patchMemberPreferences(member, { push_enabled: true });
    await member.session.requestOk("DELETE /api/v1/session");
    await member.requestOk(`DELETE ${SUBSCRIPTIONS_ROUTE}/${removedDevice.id}`);
    await createMemberReminder(member, Date.now());
    await expect.poll(activeDevice.listPushes).toHaveLength(1);
    await expect.poll(() => listDeviceIds(member)).toEqual([activeDevice.id]);
    expect([...(await signedOutDevice.listPushes()), ...(await removedDevice.listPushes())]).toEqual([]);
  });

  it("deduplicates devices, and stores only the newest ten", async () => {
    const member = await createTeam();
    const firstDevice = await subscribeDevice(member);
    expect((await member.requestOk(`POST ${SUBSCRIPTIONS_ROUTE}`, firstDevice.subscription)).id).toBe(firstDevice.id);
    for (let index = 0; index < 10; index++) await subscribeDevice(member);
    expect(await listDeviceIds(member)).toHaveLength(10);
    expect(await listDeviceIds(member)).not.toContain(firstDevice.id);
  });

  it("rejects an invalid key, and a URL that is not a push service", async () => {
    const member = await createTeam();
    const { endpoint, keys } = await createDevice();
    const getErrorMessage = async (subscription) =>
      (await member.request(`POST ${SUBSCRIPTIONS_ROUTE}`, subscription)).body.error.message;
    expect(await getErrorMessage({ endpoint, keys: { ...keys, p256dh: `B${"A".repeat(86)}` } })).toContain("P-256");
    expect(await getErrorMessage({ endpoint: `${env.FAKE_MODEL_URL}/push`, keys })).toContain("PUSH_ORIGINS");
  });

  it.each([
    ["https://fcm.googleapis.com/fcm/send/x", true],
    ["https://updates.push.services.mozilla.com/wpush/v2/x", true],
    ["https://web.push.apple.com/x", true],
    ["https://wns2-par02p.notify.windows.com/w/?token=x", true],
    ["http://fcm.googleapis.com/x", false],
    ["https://fcm.googleapis.com:8443/x", false],
    ["https://fcm.googleapis.com.example.test/x", false],
    ["https://fcm.googleapis.com@example.test/x", false],
    ["https://example.test/.push.apple.com", false],
  ])("validates %s by its origin only", (endpoint, isAllowed) => {
    expect(isPushService({}, endpoint)).toBe(isAllowed);
  });
});
