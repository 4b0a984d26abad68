import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createTeam } from "../../support/team.ts";

async function createTeamWithTasks(titles) {
  const owner = await createTeam();
  const project = await owner.requestOk("POST W/projects", { name: "Website", key: "WEB" });
  const addTask = (title, fields = {}) => owner.requestOk("POST W/tasks", { project_id: "WEB", title, ...fields });
  for (const title of titles) await addTask(title);
  const searchTitles = async (searchText, options = {}, member = owner) =>
    (await member.requestOk("GET W/search", { q: searchText, ...options })).items.map((item) => item.title);
  return { owner, project, addTask, searchTitles };
}

describe("search", () => {
  it("ranks exact title matches, then title prefixes, then title words, then other text", async () => {
    const { addTask, searchTitles } = await createTeamWithTasks(["Release", "Release notes", "Plan the release"]);
    await addTask("Tidy up", { description: "Before the release" });
    expect(await searchTitles("release")).toEqual(["Release", "Release notes", "Plan the release", "Tidy up"]);
    expect(await searchTitles("web-2")).toEqual(["Release notes"]);
  });

  it.each([
    ["東京", "来月の東京出張を計画する"],
    ["出張を計画", "来月の東京出張を計画する"],
    ["数据", "迁移数据库"],
    ["회의", "주간 회의를 준비"],
    ["ประชุม", "เตรียมการประชุมทีม"],
    ["ОТЧЕТ", "Годовой отчёт"],
    ["cafe", "Open the Café"],
    ["हिन्दी", "हिन्दी अनुवाद"],
    ["تقرير", "تَقْرِير سنوي"],
    ["ＡＰＩ", "api設計"],
    ["strasse", "Die Straße"],
    ["it🚀", "Ship it 🚀"],
  ])("finds %s in %s", async (query, title) => {
    const { searchTitles } = await createTeamWithTasks([title, "京都と関東", "Something else"]);
    expect(await searchTitles(query)).toEqual([title]);
  });

  it("tolerates one typo when nothing else matches", async () => {
    const { searchTitles } = await createTeamWithTasks(["Migrate the database", "Write docs"]);
    expect(await searchTitles("databsae")).toEqual(["Migrate the database"]);
    expect(await searchTitles("dinosaur")).toEqual([]);
  });

  it("lists partial matches after full matches with match=any", async () => {
    const { searchTitles } = await createTeamWithTasks(["Yearly billing discount", "Billing address", "Lunch"]);
    expect(await searchTitles("billing discount")).toEqual(["Yearly billing discount"]);
    expect(await searchTitles("billing discount", { match: "any" })).toEqual([
      "Yearly billing discount",
      "Billing address",
    ]);
  });

  it("treats search syntax as literal text", async () => {
    const { owner, searchTitles } = await createTeamWithTasks(["Cats OR dogs", "Cats", "title: NEAR(x)"]);
    expect(await searchTitles("cats OR dogs")).toEqual(["Cats OR dogs"]);
    expect(await searchTitles('title: "NEAR(x*')).toEqual(["title: NEAR(x)"]);
    expect(await searchTitles("§task")).toEqual([]);
    const fragment = fc.oneof(
      fc.constantFrom(...'"*^:(){}+-§ ', " NOT ", "東"),
      fc.string({ unit: "grapheme", maxLength: 3 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(fragment, { minLength: 2, maxLength: 8 }), async (fragments) => {
        const searchText = fragments.join("");
        fc.pre(searchText.trim().length >= 2 && !searchText.includes("\0"));
        expect((await owner.request("GET W/search", { q: searchText })).status).toBe(200);
      }),
      { seed: 7, numRuns: 80 },
    );
  });

  it("paginates across ranking tiers without gaps or duplicates", async () => {
    const { owner, addTask } = await createTeamWithTasks([
      "Audit",
      "Audit logs",
      "Audit keys",
      "An audit",
      "The audit",
    ]);
    for (const title of ["One", "Two"]) await addTask(title, { description: "audit" });
    const titles = [];
    let cursor = null;
    do {
      const page = await owner.requestOk("GET W/search", { q: "audit", limit: 2, ...(cursor && { cursor }) });
      titles.push(...page.items.map((item) => item.title));
      cursor = page.next_cursor;
    } while (cursor);
    expect(titles).toEqual(["Audit", "Audit keys", "Audit logs", "The audit", "An audit", "Two", "One"]);
  });

  it("covers comments, Documents, Projects and people, and reflects edits, archiving and trashing", async () => {
    const { owner, searchTitles } = await createTeamWithTasks(["Zebra crossing"]);
    await owner.invite("member", { name: "Zebra Jones" });
    await owner.requestOk("POST W/tasks/{task}/comments", {
      task: "WEB-1",
      body: `${"Filler text. ".repeat(400)}A zebra!`,
    });
    await owner.requestOk("POST W/documents", { title: "Animals", content: "Zebras have stripes" });
    await owner.requestOk("PATCH W/projects/{project}", { project: "WEB", description: "zebra site" });
    const { items } = await owner.requestOk("GET W/search", { q: "zebra" });
    expect(items.map((item) => item.resource_type)).toEqual(["person", "task", "project", "document", "comment"]);
    expect(items.at(-1).snippet).toMatch(/^….*A zebra!$/);

    await owner.requestOk("PATCH W/tasks/{task}", { task: "WEB-1", title: "Pelican crossing" });
    expect(await searchTitles("zebra", { resource_type: "task" })).toEqual([]);
    await owner.requestOk("POST W/tasks/{task}/archive", { task: "WEB-1" });
    expect(await searchTitles("pelican")).toEqual([]);
    expect(await searchTitles("pelican", { include_archived: true })).toEqual(["Pelican crossing"]);
    await owner.requestOk("POST W/tasks/{task}/trash", { task: "WEB-1" });
    expect(await searchTitles("filler", { include_archived: true })).toEqual([]);
    await owner.requestOk("POST W/tasks/{task}/restore", { task: "WEB-1" });
    expect(await searchTitles("filler")).toEqual(["Pelican crossing"]);
  });

  it("excludes private Projects and other members' private Documents", async () => {
    const { owner, project, searchTitles } = await createTeamWithTasks(["Merger press release"]);
    const member = await owner.invite("member");
    await owner.requestOk("POST W/projects", { name: "Merger", key: "MRG", visibility: "private" });
    await owner.requestOk("POST W/tasks", { project_id: "MRG", title: "Merger terms" });
    await member.requestOk("POST W/documents", { title: "Merger thoughts", private: true });
    expect(await searchTitles("merger", {}, member)).toEqual(["Merger thoughts", "Merger press release"]);
    expect(await searchTitles("merger")).toEqual(["Merger", "Merger terms", "Merger press release"]);
    const projectClient = await owner.createScopedClient({ scopes: ["assign:read"], project_ids: [project.id] });
    expect(await searchTitles("merger", {}, projectClient)).toEqual(["Merger press release"]);
    await owner.requestOk("DELETE W/projects/{project}", { project: "MRG", force: true });
    expect(await searchTitles("merger")).toEqual(["Merger press release"]);
  });
});

describe("look-ups and references", () => {
  it("returns the candidates of an ambiguous name and never guesses", async () => {
    const { owner } = await createTeamWithTasks(["Fix login on iOS", "Fix login on Android", "Docs"]);
    const lookUpEntity = (kind, query) => owner.requestOk("GET W/lookup", { kind, query });
    expect(await lookUpEntity("task", "fix login")).toMatchObject({
      match: "ambiguous",
      candidates: [{ locator: "WEB-2" }, { locator: "WEB-1" }],
    });
    expect(await lookUpEntity("task", "FIX LOGIN ON IOS")).toMatchObject({ match: "exact" });
    expect(await lookUpEntity("task", "WEB-30")).toMatchObject({ match: "missing" });
    expect(await lookUpEntity("status", "to do")).toMatchObject({ match: "exact", candidates: [{ label: "Todo" }] });
    expect(await lookUpEntity("project", "website")).toMatchObject({
      match: "exact",
      candidates: [{ locator: "WEB" }],
    });

    await owner.invite("member", { name: "Sam Green" });
    await owner.invite("member", { name: "Sam Brown" });
    expect((await owner.requestOk("GET W/members/resolve", { query: "sam" })).match).toBe("ambiguous");
    const ambiguousResponse = await owner.request("PATCH W/tasks/{task}", { task: "WEB-3", assignee: "Sam" });
    expect([ambiguousResponse.status, ambiguousResponse.body.error.code]).toEqual([409, "ambiguous_name"]);
  });

  it("suggests by prefix, and resolves a reference only while it is visible", async () => {
    const { owner } = await createTeamWithTasks(["Grumpy cat"]);
    const member = await owner.invite("member", { name: "Grumpy Smith" });
    const options = await member.requestOk("GET W/reference-options", { q: "grum" });
    expect([options.users[0].label, options.tasks[0].label]).toEqual(["Grumpy Smith", "Grumpy cat"]);
    expect((await member.requestOk("GET W/reference-options", { q: "grum", types: "task" })).users).toEqual([]);
    expect((await member.requestOk("GET W/reference-options", { q: " " })).tasks).toEqual([]);

    const resolveReference = (id) => member.request("POST W/discuss/references/resolve", { kind: "task", id });
    for (const id of ["web-1", options.tasks[0].uri, `https://example.com/w/${owner.workspaceId}/tasks/WEB-1`]) {
      expect((await resolveReference(id)).body).toMatchObject({ kind: "task", label: "Grumpy cat", locator: "WEB-1" });
    }
    await owner.requestOk("PATCH W/projects/{project}", { project: "WEB", visibility: "private" });
    expect((await resolveReference("WEB-1")).status).toBe(404);
  });
});
