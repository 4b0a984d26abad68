import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { getLatestOccurrence, getNextOccurrence } from "../../../durable-objects/conversation/calendar.ts";
import { getCeremonyRecurrence } from "../../../durable-objects/conversation/ceremonies/times.ts";
import {
  parseSchedulePhrase,
  splitReminderRequest,
} from "../../../durable-objects/conversation/reminders/time-parser.ts";
import { toZonedDateTime } from "../../../shared/utilities/local-time.ts";

const NEW_YORK = "America/New_York";
const buildDailyRepeat = (time) => ({ days: [1, 2, 3, 4, 5, 6, 7], time });

function listOccurrences(startTime, repeat, count) {
  const times = [Date.parse(startTime)];
  while (times.length <= count) times.push(getNextOccurrence(times.at(-1), repeat, NEW_YORK));
  return times.slice(1).map((time) => new Date(time).toISOString().slice(0, 16));
}

describe("a local schedule", () => {
  it("occurs once on the day when daylight saving skips its time", () => {
    expect(listOccurrences("2027-03-13T00:00Z", buildDailyRepeat("02:30"), 3)).toEqual([
      "2027-03-13T07:30",
      "2027-03-14T07:30",
      "2027-03-15T06:30",
    ]);
  });

  it("occurs once on the day when daylight saving repeats its time", () => {
    expect(listOccurrences("2027-11-06T00:00Z", buildDailyRepeat("01:30"), 3)).toEqual([
      "2027-11-06T05:30",
      "2027-11-07T05:30",
      "2027-11-08T06:30",
    ]);
  });

  it("has no occurrence between the latest and the next, in any timezone", () => {
    const timezones = fc.constantFrom(
      NEW_YORK,
      "Europe/Budapest",
      "Australia/Lord_Howe",
      "Asia/Kathmandu",
      "Pacific/Kiritimati",
    );
    const repeats = fc.record({
      days: fc.subarray([1, 2, 3, 4, 5, 6, 7], { minLength: 1 }),
      time: fc.constantFrom("00:00", "01:45", "02:15", "09:00", "23:59"),
    });
    const times = fc.integer({ min: Date.UTC(2027, 0), max: Date.UTC(2030, 0) });
    const property = fc.property(times, repeats, timezones, (now, repeat, timezone) => {
      const [latestTime, nextTime] = [
        getLatestOccurrence(now, repeat, timezone),
        getNextOccurrence(now, repeat, timezone),
      ];
      expect(latestTime).toBeLessThanOrEqual(now);
      expect(nextTime).toBeGreaterThan(now);
      expect(getNextOccurrence(latestTime, repeat, timezone)).toBe(nextTime);
      expect(repeat.days).toContain(toZonedDateTime(nextTime, timezone).dayOfWeek);
    });
    fc.assert(property, { seed: 6, numRuns: 200 });
  });

  it.each([
    [[1, 2, 3, 4, 5], "17:00", [5]],
    [[7, 1, 2, 3, 4], "17:00", [4]],
    [[1, 2, 3, 4, 5, 6, 7], "17:00", [7]],
    [[1, 2, 3, 4, 5], "06:00", [6]],
  ])("schedules end_week for workweek %j and workday_end %s on days %j", (workweek, workdayEnd, days) => {
    expect(getCeremonyRecurrence("end_week", { workweek, workday_start: "09:00", workday_end: workdayEnd })).toEqual({
      days,
      time: workdayEnd,
    });
  });
});

describe("reminder text parsing", () => {
  // A Wednesday, at 14:00 in New York.
  const clock = {
    now: Date.parse("2027-07-07T18:00Z"),
    timezone: NEW_YORK,
    defaultTime: "08:30",
    workweek: [1, 2, 3, 4],
  };

  async function parseReminderRequest(request) {
    const { title, when: phrase } = await splitReminderRequest(request, clock);
    const parsedTime = await parseSchedulePhrase(phrase, clock);
    const localDateTime =
      parsedTime && toZonedDateTime(parsedTime.dueAt, NEW_YORK).toPlainDateTime().toString({ smallestUnit: "minute" });
    return [title, localDateTime, parsedTime?.repeat?.days.join("")];
  }

  it("uses the UTC offset of the due date, not today's", async () => {
    expect((await parseSchedulePhrase("on 25 Dec at 08:00", clock)).dueAt).toBe(Date.parse("2027-12-25T13:00Z"));
  });

  it.each([
    ["tomorrow at 9 to call Ana", "call Ana", "2027-07-08T09:00"],
    ["to call Ana tomorrow at 9.", "call Ana", "2027-07-08T09:00"],
    ["tomorrow to call Ana at 3pm", "call Ana", "2027-07-08T15:00"],
    ["tomorrow at 9: call Ana", "call Ana", "2027-07-08T09:00"],
    ["tomorrow at 9 call Ana", "call Ana", "2027-07-08T09:00"],
    ["tomorrow at 9 send the plan to Ana", "send the plan to Ana", "2027-07-08T09:00"],
    ["in 20 minutes to stretch", "stretch", "2027-07-07T14:20"],
    ["to stretch for 5 minutes in 2 hours", "stretch for 5 minutes", "2027-07-07T16:00"],
    ["at 3 to leave", "leave", "2027-07-07T15:00"],
    ["at 9 to leave", "leave", "2027-07-08T09:00"],
    ["tomorrow at 03:00 to deploy", "deploy", "2027-07-08T03:00"],
    ["about lunch at noon", "lunch", "2027-07-08T12:00"],
    ["on Friday to send the May report", "send the May report", "2027-07-09T08:30"],
    ["to send the report on Friday", "send the report", "2027-07-09T08:30"],
    ["on Wednesday at 10 to plan", "plan", "2027-07-14T10:00"],
    ["tomorrow morning to prepare for Monday", "prepare for Monday", "2027-07-08T08:30"],
    ["tonight to lock up", "lock up", "2027-07-07T22:00"],
    ["on the 3rd of August to pay", "pay", "2027-08-03T08:30"],
    ["tomorrow at 9 to 5 stars the review", "5 stars the review", "2027-07-08T09:00"],
    ["tomorrow at 9am UTC to review ASG-12", "review ASG-12", "2027-07-08T05:00"],
    ["every weekday at 9:30 to check alerts", "check alerts", "2027-07-08T09:30", "12345"],
    ["to water plants every Monday and Thursday", "water plants", "2027-07-08T08:30", "14"],
    ["to log hours every workday at 5", "log hours", "2027-07-07T17:00", "1234"],
    ["daily at 02:30 to back up", "back up", "2027-07-08T02:30", "1234567"],
    ["every month at 9 to invoice", "invoice", undefined],
    ["to invoice every 2 weeks", "invoice", undefined],
    ["to call Ana", "call Ana", undefined],
  ])("parses “%s”", async (request, title, localDateTime, days = undefined) => {
    expect(await parseReminderRequest(request)).toEqual([title, localDateTime, days]);
  });
});
