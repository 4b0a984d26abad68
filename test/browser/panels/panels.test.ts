import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { getButton } from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createPanelFixture } from "../../support/panels.ts";

describeInBrowser("panels", (app) => {
  it("creates a panel from a template, streams its participants side by side, retries and exports", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const page = await app.open(owner, "/panels");
    await page.getByText("No panels yet").waitFor();
    await page.getByRole("link", { name: "Best of N" }).click();
    await page.getByText("No model is connected").waitFor();

    const createParticipantReply = (temperature, text) => ({
      when: `"temperature":${temperature}`,
      chunks: [text, " And that is all."],
      holdAfter: 1,
    });
    const rankingReply = { when: "RANKING", text: "The first is better argued.\n\nRANKING: A, B", repeat: true };
    const model = await setUpScriptedModel(owner, [
      rankingReply,
      createParticipantReply(0.2, "Stay on the current queue until it hurts."),
      createParticipantReply(0.6, "Move **one** topic first, and measure."),
      createParticipantReply(1, "Migrate everything this quarter."),
      { status: 404 },
      "Pilot Kafka on one topic.",
    ]);
    await page.reload();
    await page.getByLabel("Panel name").fill("Architecture");
    await checkPage(page, "panel-new");
    await getButton(page, "Create panel").click();
    await page.getByLabel("Topic").fill("Should we migrate the queue to Kafka?");
    await getButton(page, "Run").click();

    const participantCards = ["Stay on the current", "topic first", "Migrate everything"].map((text) =>
      page.getByRole("article").filter({ hasText: text }),
    );
    const boundingBoxes = await Promise.all(participantCards.map((card) => card.boundingBox()));
    expect(new Set(boundingBoxes.map(({ y }) => y)).size).toBe(1);
    await checkPage(page, "run-live");
    await model.release();
    await page.getByText("The synthesis failed").waitFor();
    await checkPage(page, "run-degraded");
    await getButton(page, "Redo the synthesis").click();
    await page.getByText("Pilot Kafka on one topic.").waitFor();
    await page.getByText("Completed", { exact: true }).waitFor();

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Export" }).click(),
    ]);
    expect(Buffer.concat(await (await download.createReadStream()).toArray()).toString()).toContain("## Ranking");
    await page.getByRole("link", { name: "Architecture" }).click();
    await page.getByRole("list", { name: "Runs" }).getByText("Completed").waitFor();
    await checkPage(page, "panel");
  });

  it("edits a panel, cancels its run and deletes it", async () => {
    const { owner, panel } = await createPanelFixture(await app.createTeam(), [{ chunks: ["Hm", "m"], holdAfter: 1 }]);
    const page = await app.open(owner, `/panels/${panel.id}/edit`);
    await page.getByRole("group", { name: "Voice 2" }).getByRole("button", { name: "Speak earlier" }).click();
    await page.getByLabel("Token budget").fill("5000");
    await getButton(page, "Save").click();
    await page.getByLabel("Topic").fill("Kafka?");
    expect(await owner.requestOk(`GET /api/v1/discussions/${panel.id}`)).toMatchObject({
      participants: [{ name: "Bob" }, { name: "Ann" }],
      limits: { tokens: 5000 },
      synthesis: null,
    });
    await getButton(page, "Run").click();
    await page.getByText("Hm", { exact: true }).waitFor();
    await getButton(page, "Cancel run").click();
    await page.getByText("Cancelled", { exact: true }).waitFor();
    await page.getByRole("link", { name: "Review" }).click();
    await getButton(page, "Delete panel").click();
    await getButton(page, "Delete").click();
    await page.getByText("No panels yet").waitFor();
    await checkPage(page, "panels");
  });

  it("shows a panel live in Discuss, and publishes it", async () => {
    const firstRoundReply = { chunks: ["Weighing it up", "."], holdAfter: 1 };
    const replies = [...Array(3).fill(firstRoundReply), { text: "Agreed.", repeat: true }];
    const { owner, model } = await createPanelFixture(await app.createTeam(), replies);
    const page = await app.open(owner, "/discuss");
    await owner.requestOk("POST W/discuss/turns", { content: "/panel Kafka?" }, { key: "ask" });
    await expect.poll(() => page.getByText("Weighing it up").count()).toBe(3);
    await checkPage(page, "panel-card");
    await model.release();
    await getButton(page, "Publish").click();
    await page.getByRole("option", { name: "Platform" }).waitFor({ state: "attached" });
    await page.getByRole("dialog").getByRole("button", { name: "Publish" }).click();
    await page.getByText("Private", { exact: true }).waitFor({ state: "detached" });
    await page.getByRole("link", { name: "Open run" }).click();
    await page.getByRole("link", { name: "Open Document" }).waitFor();
  });
});
