import { describe, expect, it } from "vitest";
import { findPart, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { listMessagesByKind, waitForMessagesOfKind } from "../support/messages.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";
import {
  advanceClockTo,
  createMemberReminder,
  getJobDueTimes,
  patchMemberPreferences,
  setClock,
} from "../support/scheduling.ts";
import { createLaunchProject } from "../support/tasks.ts";

/** Advances the clock to `time`, waits for pending brief jobs, and returns all briefs. */
async function advanceAndListBriefs(member, time) {
  await advanceClockTo(member, time);
  await expect.poll(() => getJobDueTimes(member, "ceremony.brief")).toEqual([]);
  return listMessagesByKind(member, "ceremony");
}

describe("preferences", () => {
  it("are disabled by default, and updates require the current revision", async () => {
    const owner = await createTeam();
    const initialPreferences = await owner.requestOk("GET W/discuss/preferences");
    expect(initialPreferences).toMatchObject({
      revision: 1,
      timezone_inherited: true,
      start_day_enabled: false,
      end_day_enabled: false,
      end_week_enabled: false,
      push_enabled: false,
    });
    const fullUpdate = {
      ...initialPreferences,
      timezone: "Asia/Tokyo",
      timezone_inherited: false,
      workweek: [7, 1],
      personality: "grumpy",
    };
    expect(await owner.requestOk("PATCH W/discuss/preferences", fullUpdate)).toEqual({
      ...fullUpdate,
      revision: 2,
      updated_at: expect.any(String),
    });
    expect(getStatusAndErrorCode(await owner.request("PATCH W/discuss/preferences", fullUpdate))).toEqual([
      409,
      "revision_conflict",
    ]);
    for (const invalidFields of [
      { timezone: "Mars" },
      { workday_end: "24:00" },
      { workday_end: "09:00" },
      { workweek: [] },
      { workweek: [1, 1] },
      { personality: "rude" },
    ]) {
      const { status, body } = await owner.request("PATCH W/discuss/preferences", { ...invalidFields, revision: 2 });
      expect([status, body.error.message]).toEqual([400, expect.stringContaining(Object.keys(invalidFields)[0])]);
    }
  });

  it("inherit the account's timezone until overridden, including for ceremonies", async () => {
    const owner = await (await createTeam()).invite("member", { timezone: "Europe/Budapest" });
    expect(await patchMemberPreferences(owner, { start_day_enabled: true })).toMatchObject({
      timezone: "Europe/Budapest",
    });
    await owner.session.requestOk("PATCH /api/v1/account", { timezone: "Asia/Tokyo" });
    await expect.poll(() => getJobDueTimes(owner, "ceremony.due")).toEqual([expect.stringContaining("T00:00")]);
    expect(await owner.requestOk("GET W/discuss/preferences")).toMatchObject({ timezone: "Asia/Tokyo", revision: 2 });
    await patchMemberPreferences(owner, { timezone: "UTC" });
    await owner.session.requestOk("PATCH /api/v1/account", { timezone: "America/Lima" });
    expect(await owner.requestOk("GET W/discuss/preferences")).toMatchObject({
      timezone: "UTC",
      timezone_inherited: false,
    });
  });

  it("can only be disabled without an entitled plan, and a plan change enables nothing", async () => {
    const owner = await createTeam();
    await patchMemberPreferences(owner, { end_day_enabled: true });
    await owner.requestOk("PUT W/billing", { plan: "free" });
    await expect(patchMemberPreferences(owner, { push_enabled: true })).rejects.toThrow("discuss_entitlement_required");
    const disabledPreferences = await patchMemberPreferences(owner, { end_day_enabled: false });
    await owner.requestOk("PUT W/billing", { plan: "team" });
    expect(await owner.requestOk("GET W/discuss/preferences")).toEqual(disabledPreferences);
    expect(await getJobDueTimes(owner, "ceremony.due")).toEqual([]);
  });

  it("pass the personality and timezone to the model", async () => {
    const owner = await createTeam();
    const model = await setUpScriptedModel(owner, ["Hm."]);
    await patchMemberPreferences(owner, { personality: "grumpy", timezone: "Asia/Tokyo" });
    await sendAndWaitForResponse(owner, "Tell me something");
    expect((await model.getRequests())[0].messages[1].content).toMatch(/Asia\/Tokyo[\s\S]*grudging humour/);
  });
});

describe("a ceremony", () => {
  // 2037-03-06 is a Friday, and daylight saving time starts in New York on the following Sunday.
  async function createTeamOnFriday(ceremonies) {
    const owner = await createTeam();
    const project = await createLaunchProject(owner);
    setClock("2037-03-06T12:00Z");
    await patchMemberPreferences(owner, { timezone: "America/New_York", ...ceremonies });
    return { owner, project };
  }

  it("sends a start-of-day brief in local time with the member's Tasks, without a model", async () => {
    const { owner, project } = await createTeamOnFriday({ start_day_enabled: true });
    await project.createTask("Ship it", { assignee: "me", due_on: "2037-03-06" });
    await project.createTask("Wait for it", { assignee: "me" });
    await project.createTask("Not mine");
    await owner.requestOk("POST W/tasks/ASG-3/relations", { type: "blocks", target: "ASG-2" });
    await createMemberReminder(owner, "2037-03-06T20:00Z");

    expect(await advanceAndListBriefs(owner, "2037-03-06T13:59Z")).toEqual([]);
    const [brief] = await advanceAndListBriefs(owner, "2037-03-06T14:00Z");
    expect(brief.content).toMatch(
      /Start of day, Friday, 6 March 2037\s+\*\*Overdue or due today\*\*\s+- ASG-1 Ship it/,
    );
    expect(brief.content).toMatch(
      /\*\*Blocked\*\*\s+- ASG-2 Wait for it.*blocked by ASG-3 Not mine \(unassigned\)\s+\*\*Open reminders\*\*\s+- Call Ana/,
    );
    expect(brief.content).not.toContain("- ASG-3");
    expect(findPart(brief, "entity_references").references.map(({ locator }) => locator)).toEqual(["ASG-1", "ASG-2"]);
    expect(await getJobDueTimes(owner, "ceremony.due")).toEqual(["2037-03-09T13:00:00.000Z"]);
  });

  it("sends end-of-day and end-of-week briefs with the completed Tasks", async () => {
    const { owner, project } = await createTeamOnFriday({ end_day_enabled: true, end_week_enabled: true });
    await project.createTask("Finished", { assignee: "me" });
    await owner.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    await project.createTask("For Monday", { assignee: "me", due_on: "2037-03-09" });
    const briefs = await advanceAndListBriefs(owner, "2037-03-06T22:00Z");
    const getBriefContent = (ceremony) =>
      briefs.find((brief) => findPart(brief, "ceremony").ceremony === ceremony).content;
    expect(getBriefContent("end_day")).toMatch(/Finished today\*\*\s+- ASG-1[\s\S]*next workday\*\*\s+- ASG-2/);
    expect(getBriefContent("end_week")).toMatch(/Finished this week\*\*\s+- ASG-1[\s\S]*within a week\*\*\s+- ASG-2/);
    expect(await getJobDueTimes(owner, "ceremony.due")).toEqual([
      "2037-03-09T21:00:00.000Z",
      "2037-03-13T21:00:00.000Z",
    ]);
  });

  it("is generated once per day, and catches up only the latest recent missed occurrence", async () => {
    const { owner } = await createTeamOnFriday({ start_day_enabled: true });
    await advanceAndListBriefs(owner, "2037-03-06T14:00Z");
    await patchMemberPreferences(owner, { workday_start: "10:00" });
    expect(await advanceAndListBriefs(owner, "2037-03-06T15:00Z")).toHaveLength(1);
    const dates = (await advanceAndListBriefs(owner, "2037-03-11T18:00Z")).map(
      (brief) => findPart(brief, "ceremony").date,
    );
    expect(dates).toEqual(["2037-03-06", "2037-03-11"]);
    expect(await advanceAndListBriefs(owner, "2037-03-15T18:00Z")).toHaveLength(2);
  });

  it("gets a metered introduction from the model, and omits it if the model fails", async () => {
    const { owner, project } = await createTeamOnFriday({ start_day_enabled: true, personality: "friendly" });
    await project.createTask("Ship it", { assignee: "me" });
    const model = await setUpScriptedModel(owner, [
      { text: "Good morning!", usage: { input: 9000, cached: 9000, output: 100 } },
      { status: 401 },
    ]);
    expect((await advanceAndListBriefs(owner, "2037-03-06T14:00Z"))[0].content).toMatch(
      /Good morning!\s+\*\*Up next\*\*\s+- ASG-1/,
    );
    expect(JSON.stringify(await model.getRequests())).toMatch(/warmly.*ASG-1 Ship it/);
    await expect
      .poll(async () => (await owner.requestOk("GET W/usage")).items)
      .toMatchObject([{ source: "ceremony", calls: 1, cached_input_tokens: 9000, credits: 1 }]);
    expect((await advanceAndListBriefs(owner, "2037-03-09T13:00Z"))[1].content).toMatch(
      /2037\s+\*\*Up next\*\*\s+- ASG-1/,
    );
  });

  it("skips the model when credits are exhausted, and is skipped without an entitled plan", async () => {
    const { owner, project } = await createTeamOnFriday({ start_day_enabled: true });
    await project.createTask("Ship it", { assignee: "me" });
    const model = await setUpScriptedModel(owner, ["Never asked"]);
    await owner.requestOk("PUT W/billing", { credits: 0 });
    await advanceAndListBriefs(owner, "2037-03-06T14:00Z");
    await waitForMessagesOfKind(owner, "ceremony");
    await owner.requestOk("PUT W/billing", { plan: "free" });
    expect(await advanceAndListBriefs(owner, "2037-03-09T13:00Z")).toHaveLength(1);
    expect(await model.getRequests()).toEqual([]);
  });
});
