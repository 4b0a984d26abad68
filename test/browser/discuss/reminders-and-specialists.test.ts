import { afterAll, expect, it } from "vitest";
import { startFakePushService } from "../../fakes/push.ts";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { getButton } from "../../support/discuss-page.ts";

const pushService = await startFakePushService();
afterAll(() => pushService.stop());

describeInBrowser(
  "reminders, preferences and specialists",
  (app) => {
    it("sets, snoozes and completes a reminder", async () => {
      const owner = await app.createTeam();
      const page = await app.open(owner, "/reminders", { timezoneId: "Asia/Tokyo" });
      await page.getByText("No reminders yet").waitFor();
      await getButton(page, "New reminder").click();
      await page.getByLabel("Remind me to").fill("Renew the domain");
      await page.getByLabel("When").fill("2040-01-31T09:00");
      await checkPage(page, "reminder-new");
      await getButton(page, "Set reminder").click();
      await page.getByText("31 Jan 2040, 09:00 (Asia/Tokyo)").waitFor();
      expect((await owner.requestOk("GET W/discuss/reminders")).items).toMatchObject([
        { due_at: "2040-01-31T00:00:00.000Z" },
      ]);

      await getButton(page, "Snooze or cancel").click();
      await page.getByRole("menuitem", { name: "Remind me in 1 hour" }).click();
      await page.getByText("Snoozed").waitFor();
      await checkPage(page, "reminders");
      await getButton(page, "Complete").click();
      await page.getByRole("list", { name: "Closed" }).getByText("Completed").waitFor();
    });

    it("shows a delivered reminder in the open conversation as due until it is completed", async () => {
      const owner = await app.createTeam();
      const page = await app.open(owner, "/discuss");
      await sendAndWaitForResponse(owner, "Remind me in 1 second to stand up");
      await page.getByText("Reminder: stand up").waitFor();
      await expect
        .poll(() => page.getByRole("list", { name: "Reminder" }).getByText("Due", { exact: true }).count())
        .toBe(2);
      await checkPage(page, "reminder-card");
      await getButton(page, "Complete").last().click();
      await expect.poll(() => page.getByText("Completed", { exact: true }).count()).toBe(2);
    });

    it("saves preferences, subscribes this browser, and shows a push through the service worker", async () => {
      const owner = await app.createTeam();
      const subscription = await (await fetch(`${pushService.url}/devices`, { method: "POST", body: "{}" })).json();
      // A real subscription would contact the browser vendor's push service.
      const mockPushSubscription = (page) =>
        page.addInitScript((json) => {
          PushManager.prototype.subscribe = async () => ({ toJSON: () => json });
        }, subscription);
      const page = await app.open(owner, "/settings/preferences", {
        beforeLoad: mockPushSubscription,
        permissions: ["notifications"],
      });
      await page.getByLabel("Follow my account's timezone").uncheck();
      await page.getByLabel("Timezone", { exact: true }).selectOption("Europe/Budapest");
      await page.getByLabel("Sat").check();
      await page.getByLabel("Start of day").check();
      await page.getByLabel("Push notifications").check();
      await getButton(page, "Notify this browser").click();
      await page.getByText("This browser", { exact: true }).waitFor();
      await page.getByLabel("Voice input").selectOption("Browser dictation + Live voice");
      await getButton(page, "Save preferences").click();
      await page.getByText("Preferences saved").waitFor();
      expect(await owner.requestOk("GET W/discuss/preferences")).toMatchObject({
        timezone: "Europe/Budapest",
        workweek: [1, 2, 3, 4, 5, 6],
        start_day_enabled: true,
        push_enabled: true,
        voice_mode: "live",
      });
      await checkPage(page, "preferences");

      await owner.requestOk("POST W/discuss/reminders", {
        title: "Call Ana",
        due_at: new Date().toISOString(),
        timezone: "UTC",
      });
      const listPushMessages = async () => (await fetch(subscription.endpoint)).json();
      await expect.poll(listPushMessages).toHaveLength(1);
      const devtools = await page.context().newCDPSession(page);
      const registrationPromise = new Promise((resolve) =>
        devtools.on(
          "ServiceWorker.workerRegistrationUpdated",
          ({ registrations }) => registrations[0] && resolve(registrations[0]),
        ),
      );
      await devtools.send("ServiceWorker.enable");
      const { registrationId } = await registrationPromise;
      const data = JSON.stringify((await listPushMessages())[0].notice);
      await devtools.send("ServiceWorker.deliverPushMessage", { origin: app.server.url, registrationId, data });
      const listNotifications = () =>
        page.evaluate(async () =>
          (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, data }) => [title, data.href]),
        );
      await expect.poll(listNotifications).toEqual([["Call Ana", expect.stringContaining("/discuss?message=")]]);
    });

    it("hires a specialist, answers its question and opens its proposal", async () => {
      const owner = await app.createTeam();
      const project = await owner.requestOk("POST W/projects", { name: "Launch", key: "ASG" });
      await owner.requestOk("POST W/tasks", { project_id: project.id, title: "Improve sign-in" });
      const page = await app.open(owner, "/settings/specialists");
      await getButton(page, "Hire the Task Revisor").click();
      await page.getByLabel("Works in").selectOption("Chosen Projects only");
      await page.getByRole("checkbox", { name: "Launch" }).check();
      await getButton(page, "Hire").click();
      await page.getByText("Hired", { exact: true }).waitFor();
      await checkPage(page, "specialists");

      await getButton(page, "Ask the Task Revisor").click();
      await getButton(page, "Send").click();
      await page.getByLabel("Your answer").fill("ASG-1");
      await checkPage(page, "specialist-question");
      await getButton(page, "Answer").click();
      await page.getByText("What are the acceptance criteria?").waitFor();
      await page.getByText("Completed", { exact: true }).waitFor();
      await checkPage(page, "specialist-result");
      await page.getByRole("link", { name: "Review proposal" }).click();
      await page.waitForURL(/\/proposals\//);
    });
  },
  { settings: pushService.settings },
);
