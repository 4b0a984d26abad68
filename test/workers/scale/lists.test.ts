import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DAY } from "../../../shared/utilities/time.ts";
import { seedWorkspace } from "../../support/scale/work.ts";
import { createTeam, workerTransport } from "../../support/team.ts";
import { searchHistory } from "../support/messages.ts";

async function fetchAllPages(member, query) {
  const items = [];
  for (let page = { has_more: true }; page.has_more;) {
    page = await member.requestOk("GET W/tasks", { ...query, cursor: page.next_cursor });
    items.push(...page.items);
  }
  return items;
}

test("a filtered Task list equals its view filtered in memory, whichever index it uses", async () => {
  const { owner, nonProjectMember } = await seedWorkspace({ createTeam, fetch: workerTransport.fetch }, 500);
  await owner.requestOk("PATCH W/tasks/WEB-1", { labels: ["Legal", "BUG"], status: "Todo", due_on: "2030-01-01" });
  await owner.requestOk("PATCH W/tasks/WEB-6", { labels: [] });
  const views = ["open", "due", "overdue", "blocked", "stalled", "finished", "recent"];
  const tasksByView = {};
  for (const view of views) tasksByView[view] = await fetchAllPages(owner, { view, limit: 100 });
  const since = new Date(Date.now() - DAY).toISOString();
  const predicates = {
    project: (task, key) => task.code.startsWith(key),
    assignee: (task, assignee) => task.assignee_actor_id === (assignee === "me" ? owner.membershipId : null),
    status: (task, label) => task.status.label === label,
    priority: (task, priority) => task.priority === priority,
    label: (task, label) => task.labels.some((taskLabel) => taskLabel.toLowerCase() === label.toLowerCase()),
    since: (task) => (task.completed_at ?? task.updated_at) >= since,
  };
  const filters = fc.record(
    {
      project: fc.constantFrom("WEB", "TINY"),
      assignee: fc.constantFrom("me", "none"),
      status: fc.constantFrom("Todo", "In Progress"),
      priority: fc.constantFrom("urgent", "low"),
      label: fc.constantFrom("legal", "Bug"),
      since: fc.constant(since),
    },
    { requiredKeys: [] },
  );
  const getCodes = (tasks) => tasks.map((task) => task.code);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...views), filters, fc.nat(63), async (view, allFilters, mask) => {
      const selectedFilters = Object.entries(allFilters).filter((_, index) => mask & (1 << index));
      const expected = tasksByView[view].filter((task) =>
        selectedFilters.every(([name, value]) => predicates[name](task, value)),
      );
      expect(getCodes(await fetchAllPages(owner, { view, limit: 30, ...Object.fromEntries(selectedFilters) }))).toEqual(
        getCodes(expected),
      );
    }),
    { numRuns: 120, seed: 7 },
  );
  for (const view of views) {
    const visibleTasks = tasksByView[view].filter((task) => predicates.project(task, "TINY"));
    expect(getCodes(await fetchAllPages(nonProjectMember, { view, limit: 7 }))).toEqual(getCodes(visibleTasks));
  }
});

test.each([3, 40])("a prefix search finds all %i longer words that start with the query", async (wordCount) => {
  const member = await createTeam();
  const words = Array.from({ length: wordCount }, (_, index) => `deploy${index}`);
  const texts = ["deploy", ...words, "deplete", "deputy"];
  for (const title of texts) await member.requestOk("POST W/documents", { title, content: "" });
  const lines = texts.map((content) => JSON.stringify({ role: "user", content, created_at: "2026-01-01T00:00:00Z" }));
  await member.requestOk("POST W/discuss/import", lines.join("\n"));
  const { items } = await member.requestOk("GET W/search", { q: "deploy", limit: 50 });
  expect(items.map(({ title }) => title)).toEqual(["deploy", ...words.toReversed()]);
  const { messages } = await searchHistory(member, "deploy", { limit: 50 });
  expect(messages.map(({ content }) => content)).toEqual(["deploy", ...words]);
});
