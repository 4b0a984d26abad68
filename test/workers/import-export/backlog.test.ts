import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js";
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { buildXlsx } from "../../support/documents.ts";
import { createTeam } from "../../support/team.ts";

async function createImportProject(owner = undefined, fields = {}) {
  const member = owner ?? (await createTeam());
  const { id, key } = await member.requestOk("POST W/projects", { name: "Imported", key: "IMP", ...fields });
  const buildImportRoute = (path, query) => `POST W/tasks/import${path}?project_id=${id}&${query}`;
  return {
    id,
    owner: member,
    tryImport: (file, query = "", client = member) => client.request(buildImportRoute("", query), file),
    importFile: (file, query = "") => member.requestOk(buildImportRoute("", query), file),
    previewImport: (file, query = "") => member.requestOk(buildImportRoute("/preview", query), file),
    getTask: (taskNumber) => member.requestOk(`GET W/tasks/${key}-${taskNumber}`),
    updateTask: (taskNumber, change) => member.requestOk(`PATCH W/tasks/${key}-${taskNumber}`, change),
    undoImport: ({ import_id: importId }) => member.requestOk(`POST W/task-imports/${importId}/undo`),
    exportRows: async () =>
      Papa.parse(await member.requestOk("GET W/tasks/export", { project_id: id }), {
        header: true,
        skipEmptyLines: true,
      }).data,
  };
}

const formatProblems = ({ problems }) => problems.map(({ row, column, message }) => `${row} ${column}: ${message}`);

describe("a tracker's export", () => {
  it("from Jira preserves repeated columns, links, categories, resolutions and external keys", async () => {
    const project = await createImportProject();
    const file = [
      "Issue Type,Summary,Issue key,Issue id,Status,Priority,Resolution,Assignee,Due date,Description,Labels,Labels,Inward issue link (Blocks),Status Category",
      'Bug,Fix login,PROJ-123,10001,WAITING FOR REPORTER,P2-High,,Olive Operator,05/Oct/25 12:00 AM,"One\nTwo",auth,web,PROJ-124,In Progress',
      "Task,Rotate keys,PROJ-124,10002,New,Highest,,,,,,,,To Do",
      "Task,Drop IE,PROJ-125,10003,Closed,Unknown,Won't Fix,,,,,,,Done",
    ].join("\n");
    expect(await project.importFile(file)).toMatchObject({ created: 3, updated: 0, skipped: 0, problems: [] });
    expect(await project.getTask(1)).toMatchObject({
      title: "Fix login",
      description: "One\nTwo",
      status: { label: "In Progress" },
      priority: "high",
      assignee: { id: project.owner.membershipId },
      due_on: "2025-10-05",
      labels: ["auth", "web"],
      blocked_by: [{ code: "IMP-2" }],
    });
    expect((await project.getTask(3)).status.label).toBe("Cancelled");
    expect((await project.owner.requestOk("GET W/search", { q: "PROJ-124" })).items[0].title).toBe("Rotate keys");
  });

  it.each([
    [
      "Jira in Spanish",
      "Clave de incidencia,Resumen,Prioridad,Estado,Fecha de vencimiento\nES-1,Revisión,Medium,Por hacer,04/ago/26 11:30 PM",
      { title: "Revisión", status: { label: "Todo" }, due_on: "2026-08-04", external_key: "ES-1" },
    ],
    [
      "Linear",
      `ID,Team,Title,Status,Priority,Labels,Completed,Archived,Due Date,Roadmaps\nENG-7,Eng,'-1 is wrong,Canceled,No priority,"Bug, API",,,Tue Feb 28 2023 00:00:00 GMT+0000 (GMT)`,
      { title: "-1 is wrong", status: { label: "Cancelled" }, labels: ["Bug", "API"], due_on: "2023-02-28" },
    ],
    [
      "Asana",
      "Task ID,Completed At,Name,Section/Column,Assignee,Assignee Email,Due Date,Notes\n1204567890123457,2024-03-02,Ship,Doing,O. O.,olive@example.test,2024-03-01,Soon",
      {
        status: { label: "Done" },
        assignee: { name: "Olive Operator" },
        external_key: "1204567890123457",
        description: "Soon",
      },
    ],
    [
      "Trello",
      'Card ID,Card Name,Labels,Due Date,List Name,Archived\n5f3a,Paint,"Home (green), Soon (red)",2026-10-09T08:00:00.000Z,Doing,true',
      { status: { label: "In Progress" }, labels: ["Home", "Soon"], due_on: "2026-10-09", lifecycle: "archived" },
    ],
    [
      "GitHub",
      "Title\tURL\tAssignees\tStatus\tLabels\nCrash, then hang\thttps://github.com/acme/app/issues/12\toctocat\tIn review\tbug",
      {
        title: "Crash, then hang",
        external_key: "app#12",
        pending_assignee: "octocat",
        status: { label: "In Review" },
      },
    ],
    ["a sheet of one column", "Task\nBuy milk, eggs\nCall Ana", { title: "Buy milk, eggs" }],
  ])("from %s is parsed", async (_, file, expectedTask) => {
    const project = await createImportProject();
    expect((await project.importFile(file)).problems).toEqual([]);
    expect(await project.getTask(1)).toMatchObject(expectedTask);
  });
});

describe("format variants of a sheet import the same Tasks", () => {
  const header = ["Key", "Title", "Description", "Status", "Priority", "Assignee", "Due date", "Labels", "Blocked by"];
  const buildSheet = ([firstDueDate, secondDueDate]) => [
    header,
    [
      "A-1",
      "Café menu; v2",
      'Say "hi",\nthen go',
      "In Progress",
      "High",
      "José Núñez",
      firstDueDate,
      "ui, food",
      "A-2",
    ],
    ["A-2", "Größe prüfen", "", "Todo", "Low", "", secondDueDate, "", ""],
  ];
  const sheet = buildSheet(["2027-03-04", "2027-11-25"]);
  const toCsv = (rows = sheet, options = {}) => Papa.unparse(rows, { newline: "\n", ...options });
  const buildCsvWithDates = (...dates) => toCsv(buildSheet(dates));
  const sheetWithTitle = [["Backlog, as of March"], ["Owner:", "Ana"], [], ...sheet];

  it.each([
    ["unchanged", toCsv()],
    ["semicolons", toCsv(sheet, { delimiter: ";" })],
    ["tabs", toCsv(sheet, { delimiter: "\t" })],
    ["a space after each comma", toCsv(sheet, { delimiter: ", ", quotes: true })],
    ["a space after some commas", toCsv().replace(/,(?!["\n ])/g, ", ")],
    ["a sep= line", `sep=;\n${toCsv(sheet, { delimiter: ";" })}`],
    ["UTF-8 with a BOM", `\ufeff${toCsv()}`],
    ["UTF-16", Buffer.from(`\ufeff${toCsv()}`, "utf16le")],
    ["Windows-1252", Buffer.from(toCsv(), "latin1")],
    ["decomposed accents", toCsv().normalize("NFD")],
    ["a Markdown fence around it", `\`\`\`csv\n${toCsv()}\n\`\`\``],
    ["CRLF", toCsv().replaceAll("\n", "\r\n")],
    ["CR", toCsv().replaceAll("\n", "\r")],
    [
      "another header case",
      toCsv([header.map((name) => ` ${name.toUpperCase().replace(" ", "_")}`), ...sheet.slice(1)]),
    ],
    ["columns reversed", toCsv(sheet.map((row) => row.toReversed()))],
    ["empty rows", toCsv(sheet.flatMap((row) => [row, [], header.map(() => " ")]))],
    ["a title above the header", toCsv(sheetWithTitle, { delimiter: ";" })],
    ["day first", buildCsvWithDates("4.3.2027", "25.11.2027")],
    ["month first", buildCsvWithDates("3/4/27", "11/25/27 0:00")],
    ["month names", buildCsvWithDates("March 4th, 2027", "25 Nov 2027")],
    ["serial dates", buildCsvWithDates("46450", "46716")],
    [
      "XLSX, on a later sheet",
      buildXlsx({
        Notes: [["Read me"]],
        Work: [["Backlog"], ...buildSheet([new Date("2027-03-04"), new Date("2027-11-25")])],
      }),
    ],
  ])("%s", async (_, file) => {
    const project = await createImportProject();
    expect(await project.importFile(file)).toMatchObject({ created: 2, skipped: 0, problems: [] });
    expect(
      (await project.exportRows()).map((row) => [row["Imported key"], ...header.slice(1).map((name) => row[name])]),
    ).toEqual([
      [
        "A-1",
        "Café menu; v2",
        'Say "hi",\nthen go',
        "In Progress",
        "high",
        "José Núñez",
        "2027-03-04",
        "ui, food",
        "IMP-2",
      ],
      ["A-2", "Größe prüfen", "", "Todo", "low", "", "2027-11-25", "", ""],
    ]);
    expect(await project.importFile(toCsv())).toMatchObject({ created: 0, updated: 0, skipped: 2 });
  });
});

describe("an import", () => {
  it("asks for the date order when the file is ambiguous", async () => {
    const project = await createImportProject();
    const file = "Title,Due\nSame,05/05/2027\nEither,03/04/2027";
    expect((await project.previewImport(file)).date_question).toBe("03/04/2027");
    const { status, body } = await project.tryImport(file);
    expect([status, body.error.code, body.error.details.row]).toEqual([400, "ambiguous_input", "3"]);
    expect(await project.exportRows()).toEqual([]);
    await project.importFile(file, "date_order=mdy");
    expect((await project.getTask(2)).due_on).toBe("2027-03-04");
  });

  it("applies the requested column and status mappings", async () => {
    const project = await createImportProject();
    const file = "Story,Phase,Notes\nLaunch,Legal: waiting,Private";
    expect((await project.tryImport(file)).body.error.message).toContain("The headers are: Story, Phase, Notes");
    const columns = "column=story:title&column=2:status&column=Notes:ignore";
    expect(await project.previewImport(file, columns)).toMatchObject({
      columns: [{ field: "title", example: "Launch" }, { field: "status" }, { field: null }],
      statuses: [{ name: "Legal: waiting", rows: 1, recognised: false }],
    });
    await project.importFile(file, `${columns}&status=${encodeURIComponent("Legal: waiting:In Review")}`);
    expect(await project.getTask(1)).toMatchObject({
      title: "Launch",
      description: "",
      status: { label: "In Review" },
    });
  });

  it("reports problems by row, and a dry run reports the same problems without writing", async () => {
    const project = await createImportProject();
    const file = [
      "Key,Title,Status,Priority,Due,Blocked by",
      "K-1,Fine,Someday maybe,Spicy,31 Feb 2027,K-9",
      "",
      "K-2,,Todo,,,",
      "K-1,Again,Todo,,,",
      "K-3,Too, many,Todo,,,K-1",
      'K-4,"Unclosed,Todo,,,',
    ].join("\n");
    const dryRunResult = await project.importFile(file, "dry_run=true");
    expect(await project.exportRows()).toEqual([]);
    expect(formatProblems(dryRunResult)).toEqual([
      '2 Status: No status matches "Someday maybe", so every row with it gets Todo.',
      '2 Priority: "Spicy" is not urgent, high, medium or low.',
      '2 Due: "31 Feb 2027" is not a date. Write it as YYYY-MM-DD.',
      '2 Blocked by: No Task has the key or title "K-9".',
      "4 Title: It has no title.",
      "5 Key: Row 2 has the same key.",
      "6 null: It has more cells than the header. Check its quotes.",
      "7 null: A quote opens here and never closes, so the rest of the file could not be read.",
    ]);
    expect(await project.importFile(file)).toEqual({
      ...dryRunResult,
      created: 1,
      skipped: 4,
      import_id: expect.any(String),
    });
  });

  it("rejects a cycle of blockers and still imports the Tasks", async () => {
    const project = await createImportProject();
    const file = 'Title,Blocked by\n"Hen, grown",Egg\nEgg,"Hen, grown"';
    const dryRunResult = await project.importFile(file, "dry_run=true");
    const result = await project.importFile(file);
    expect(dryRunResult.problems).toEqual(result.problems);
    expect(formatProblems(result)).toEqual([expect.stringMatching(/^3 Blocked by: That would make a circle/)]);
    expect((await project.getTask(1)).blocked_by).toMatchObject([{ title: "Egg" }]);
  });

  it.each([
    ["windows-1251", "Исправить вход и написать отчёт"],
    ["windows-1250", "Naprawić błąd logowania i założyć konto użytkownika"],
    ["windows-1253", "Διόρθωση σύνδεσης"],
    ["shift_jis", "ログインを修正する"],
    ["gb18030", "修复登录问题并编写报告"],
    ["euc-kr", "로그인 오류 수정"],
  ])("decodes %s, and reports that the encoding was guessed", async (encoding, title) => {
    const project = await createImportProject();
    const createEncoder = encoding.startsWith("windows") ? createSinglebyteEncoder : createMultibyteEncoder;
    const result = await project.importFile(createEncoder(encoding)(`Title,Status\n${title},Todo`));
    expect((await project.getTask(1)).title).toBe(title);
    expect(formatProblems(result)).toEqual([expect.stringContaining(`read as ${encoding}`)]);
  });

  it("uses an explicit encoding", async () => {
    const project = await createImportProject();
    const file = createSinglebyteEncoder("macintosh")("Title\nCafé");
    expect(await project.previewImport(file, "encoding=macintosh")).toMatchObject({ encoding: "macintosh" });
    expect((await project.importFile(file, "encoding=macintosh")).problems).toEqual([]);
    expect((await project.getTask(1)).title).toBe("Café");
  });

  it.each(["BMW plan", "GIFT ideas", "MZ backlog", "ID3 tags"])(
    "reads a sheet that starts with %s",
    async (firstLine) => {
      const project = await createImportProject();
      expect(await project.importFile(`${firstLine}\nTitle,Status\nOne,Todo`)).toMatchObject({
        created: 1,
        problems: [],
      });
    },
  );

  it("creates no duplicates when it runs twice concurrently", async () => {
    const project = await createImportProject();
    const file = `Title\n${Array.from({ length: 450 }, (_, row) => `Task ${row % 300}`).join("\n")}`;
    const [firstImport, secondImport] = await Promise.all([project.importFile(file), project.importFile(file)]);
    expect(firstImport.created + secondImport.created).toBe(450);
    expect(await project.exportRows()).toHaveLength(450);
  });

  it("writes only fields that changed in the file, and never treats a row number as a key", async () => {
    const project = await createImportProject();
    await project.importFile("Key,Title,Priority\nK-1,Old,Low");
    await project.updateTask(1, { priority: "urgent" });
    expect(await project.importFile("Key,Title,Priority\nK-1,New,Low")).toMatchObject({ created: 0, updated: 1 });
    expect(await project.getTask(1)).toMatchObject({ title: "New", priority: "urgent" });
    await project.importFile("ID,Title\n1,From one sheet");
    expect(await project.importFile("ID,Title\n1,From another")).toMatchObject({ created: 1, updated: 0 });
  });

  it("stores a pending assignee, and assigns their Tasks when they join", async () => {
    const project = await createImportProject();
    const file = `Title,Assignee\n${Array.from({ length: 250 }, (_, row) => `Task ${row},ana SILVA`).join("\n")}\nOther,Ana`;
    const result = await project.importFile(file);
    expect(result.waiting_assignees).toEqual(["ana SILVA", "Ana"]);
    await project.owner.invite("member", { name: "Ana Silva" });
    await expect.poll(async () => (await project.exportRows()).filter((row) => row["Assignee email"]).length).toBe(250);
    expect(await project.getTask(251)).toMatchObject({ assignee: null, pending_assignee: "Ana" });
    expect(await project.undoImport(result)).toMatchObject({ state: "undone", kept: 0 });
    expect(await project.exportRows()).toEqual([]);
  });

  it("can be undone, except for Tasks that were modified after the import", async () => {
    const project = await createImportProject();
    const file = "Key,Title,Status,Blocked by\nK-1,Plain,Todo,\nK-2,Edited,Todo,K-1\nK-3,Discussed,Todo,";
    const firstImport = await project.importFile(file);
    const secondImport = await project.importFile("Key,Title,Status\nK-1,Renamed,Done");
    await project.updateTask(2, { priority: "high" });
    await project.owner.requestOk("POST W/tasks/IMP-3/comments", { body: "On it" });

    await project.undoImport(secondImport);
    expect(await project.getTask(1)).toMatchObject({ title: "Plain", status: { label: "Todo" }, completed_at: null });
    expect(await project.undoImport(firstImport)).toMatchObject({ state: "undone", kept: 2 });
    expect(await project.undoImport(firstImport)).toMatchObject({ state: "undone", kept: 2 });
    expect(await project.exportRows()).toMatchObject([{ Title: "Edited", "Blocked by": "" }, { Title: "Discussed" }]);
    expect(await project.importFile(file)).toMatchObject({ created: 1, skipped: 2 });
  });

  it("requires write access to the Project, and undoing another member's import requires a manager", async () => {
    const project = await createImportProject();
    const privateProject = await createImportProject(project.owner, {
      key: "HID",
      name: "Hidden",
      visibility: "private",
    });
    const [member, viewer] = [await project.owner.invite("member"), await project.owner.invite("viewer")];
    const readOnlyClient = await project.owner.createScopedClient({ scopes: ["assign:read"] });
    expect((await project.tryImport("Title\nA", "", viewer)).status).toBe(403);
    expect((await project.tryImport("Title\nA", "", readOnlyClient)).status).toBe(403);
    expect((await privateProject.tryImport("Title\nA", "", member)).status).toBe(404);
    const [publicImport, privateImport] = [
      await project.importFile("Title\nOpen"),
      await privateProject.importFile("Title\nSecret"),
    ];
    expect((await member.request(`POST W/task-imports/${publicImport.import_id}/undo`)).status).toBe(403);
    expect((await member.request(`POST W/task-imports/${privateImport.import_id}/undo`)).status).toBe(404);
    expect(await member.requestOk("GET W/tasks/export")).toMatch(/^(?!.*Secret).*Open/s);
  });

  it.each([
    ["", 400, "The file is empty."],
    ["%PDF-1.4\n", 400, "CSV, TSV or XLSX"],
    [`Title\n${"a\n".repeat(50_001)}`, 413, "50000 rows"],
  ])("rejects an invalid file with the cause (%#)", async (file, status, expectedMessage) => {
    const response = await (await createImportProject()).tryImport(file);
    expect([response.status, response.body.error.message]).toEqual([status, expect.stringContaining(expectedMessage)]);
  });
});

it("escapes formula cells on export, and re-imports the exported file without changes", async () => {
  const project = await createImportProject();
  const titles = ["=1+1", "+1", "-1", "@SUM(A1)", "'quoted", "a;=1"];
  for (const title of titles)
    await project.owner.requestOk("POST W/tasks", { project_id: project.id, title, description: `${title}\nmore` });
  const rows = await project.exportRows();
  expect(rows.map((row) => row.Title)).toEqual(["'=1+1", "'+1", "'-1", "'@SUM(A1)", "''quoted", "a;=1"]);
  expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  const file = await project.owner.requestOk("GET W/tasks/export");
  expect(file).toContain('"a;=1"');
  expect(await project.importFile(file)).toMatchObject({ created: 0, updated: 0, skipped: 6, problems: [] });
});
