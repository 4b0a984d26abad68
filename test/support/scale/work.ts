import { DAY } from "../../../shared/utilities/time.ts";
import { buildId, buildIdSql, copyRow, importExpandedWorkspace } from "./seeding.ts";
import { callMcpTool, openAndCloseSocket } from "./surfaces.ts";
import { createSeededRandom, generateText, getRareWords, searchQueries } from "./text-generator.ts";

const TASKS_PER_DOCUMENT = 10;
/** The number of Tasks with each rare trait, at every size. */
const RARE_TRAIT_COUNT = 25;
const KNOWN_TITLE = "Renew the zeppelin licence";

/**
 * Creates two private Projects, which will hold nearly all the data, and a small third one that every member can see.
 */
async function createTemplateWorkspace(harness) {
  const owner = await harness.createTeam();
  const projects = {};
  for (const [key, visibility] of Object.entries({ WEB: "private", OPS: "private", TINY: "workspace" })) {
    projects[key] = (await owner.requestOk("POST W/projects", { name: `Project ${key}`, key, visibility })).id;
  }
  const statuses = Object.fromEntries(
    (await owner.requestOk("GET W/statuses")).items.map(({ label, id }) => [label, id]),
  );
  for (const title of ["Blocker", "Blocked"]) await owner.requestOk("POST W/tasks", { project_id: "WEB", title });
  await owner.requestOk("POST W/tasks/WEB-1/relations", { type: "blocks", target: "WEB-2" });
  await owner.requestOk("POST W/tasks/WEB-1/comments", { body: "Noted" });
  await owner.requestOk("POST W/documents", { title: "Notes", content: "Notes", project_id: projects.WEB });
  return { owner, projects, statuses };
}

function generateTasks(task, { owner, projects, statuses }, count) {
  const random = createSeededRandom(count);
  const pickRandomChoice = (choices) => choices[Math.floor(random() * choices.length)];
  return Array.from({ length: count }, (_, index) => {
    const hasRareTrait = (trait) => index % (count / RARE_TRAIT_COUNT) === trait;
    const key = hasRareTrait(1) || hasRareTrait(2) ? "TINY" : index % 4 === 3 ? "OPS" : "WEB";
    const commonStatus = pickRandomChoice(["Backlog", "Todo", "In Progress", "Done", "Done"]);
    const status =
      hasRareTrait(1) || hasRareTrait(3)
        ? "In Progress"
        : hasRareTrait(4) || hasRareTrait(5)
          ? "Todo"
          : hasRareTrait(6)
            ? "Done"
            : commonStatus;
    const updatedAt = Date.now() - Math.floor((hasRareTrait(8) ? random() : 30 + random() * 700) * DAY);
    const dueDate = new Date(Date.now() + (random() - 0.5) * 60 * DAY).toISOString().slice(0, 10);
    return {
      ...task,
      id: buildId("task", index),
      projectId: projects[key],
      number: index + 1,
      code: `${key}-${index + 1}`,
      title: index === 10 ? KNOWN_TITLE : generateText(random, 6),
      description: generateText(random, 30) + getRareWords(index, count),
      statusId: statuses[status],
      assigneeId: hasRareTrait(3) || (status === "Done" && random() < 0.5) ? owner.membershipId : null,
      priority: hasRareTrait(4) || hasRareTrait(6) ? "urgent" : pickRandomChoice(["none", "low", "medium", "high"]),
      labels: hasRareTrait(5) ? ["legal"] : random() < 0.5 ? [pickRandomChoice(["bug", "chore"])] : [],
      dueOn: hasRareTrait(3) || hasRareTrait(5) || random() < 0.5 ? dueDate : null,
      blocked: index % 10 === 9 || hasRareTrait(1),
      createdAt: updatedAt,
      updatedAt,
    };
  });
}

export async function seedWorkspace(harness, count) {
  const templateWorkspace = await createTemplateWorkspace(harness);
  const random = createSeededRandom(count + 1);
  const generateArray = (length, createItem) => Array.from({ length }, (_, index) => createItem(index));
  let tasks = [];
  const owner = await importExpandedWorkspace(harness, templateWorkspace.owner, {
    projects: (projects) => projects.map((project) => ({ ...project, lastTaskNumber: count })),
    tasks([task]) {
      tasks = generateTasks(task, templateWorkspace, count);
      return tasks;
    },
    task_relations: ([relation]) =>
      tasks
        .filter((task) => task.blocked)
        .map(({ id, number }) => ({
          ...relation,
          id: buildId("rel", number),
          sourceId: tasks[number - 2].id,
          targetId: id,
        })),
    task_comments: ([comment]) =>
      generateArray(count / 10, (index) => ({
        ...comment,
        id: buildId("cmt", index),
        taskId: tasks[0].id,
        number: index + 1,
        body: generateText(random, 15),
      })),
    documents: ([document]) =>
      generateArray(count / TASKS_PER_DOCUMENT, (index) => ({
        ...document,
        id: buildId("doc", index),
        projectId:
          templateWorkspace.projects[index % (count / TASKS_PER_DOCUMENT / RARE_TRAIT_COUNT) === 0 ? "TINY" : "WEB"],
        title: generateText(random, 4),
        content: generateText(random, 200),
        updatedAt: document.updatedAt - index,
      })),
  });
  return { owner, nonProjectMember: await owner.invite() };
}

/** Seeds `count / 10` Inbox entries and `count` receipts. */
async function seedInboxAndActivity(harness, { owner, nonProjectMember }, count) {
  const { id } = await owner.requestOk("POST W/tasks", {
    project_id: "TINY",
    title: "Yours",
    assignee: nonProjectMember.membershipId,
  });
  await owner.requestOk("PATCH W/tasks/WEB-1", { title: "Renamed" });
  const runSql = (statement) => harness.sql("WORKSPACE", owner.workspaceId, statement);
  const [{ id: entryId }] = (await nonProjectMember.requestOk("GET W/inbox")).items;
  await copyRow(runSql, "inbox_entries", `id = '${entryId}'`, count / 10, { id: `'${entryId}' || n` });
  await copyRow(runSql, "receipts", `task_id = '${id}'`, RARE_TRAIT_COUNT, { id: buildIdSql("opa"), sequence: "NULL" });
  await copyRow(runSql, "receipts", `task_id = '${buildId("task", 0)}'`, count, {
    id: buildIdSql("opb"),
    sequence: "NULL",
  });
}

const taskListQueries = {
  "Open Tasks": "",
  "A board column": "project=WEB&status=Todo",
  "A status": "status=Todo",
  "Mine, among many that I finished": "assignee=me",
  "Mine, overdue or due": "assignee=me&view=due",
  "A later page": "cursor=3",
  Trash: "view=trashed",
  Overdue: "view=overdue",
  Finished: "view=finished",
  "Recently changed": "view=recent",
  "Open and changed since yesterday": `since=${new Date(Date.now() - DAY).toISOString()}`,
  "A rare label": "label=legal",
  "A rare label in a large Project, by due date": "label=legal&project=WEB&view=due",
  "A common label in a small Project": "label=bug&project=TINY",
  "A rare priority": "priority=urgent",
  "A rare priority, finished": "priority=urgent&view=finished",
  Blocked: "view=blocked",
  "Blocked in a small Project": "view=blocked&project=TINY",
  Stalled: "view=stalled",
  "Stalled and mine": "view=stalled&assignee=me",
};

const buildActions = (table, formatName, action) =>
  Object.fromEntries(Object.entries(table).map(([label, value]) => [formatName(label), () => action(value)]));

export const workScenario = {
  unit: "Tasks",
  sizes: [1000, 10_000, 100_000],
  async seedData(harness, count) {
    const team = await seedWorkspace(harness, count);
    await seedInboxAndActivity(harness, team, count);
    const { owner, nonProjectMember } = team;
    const createGetAction =
      (path, member = owner) =>
      () =>
        member.requestOk(`GET W/${path}`);
    const buildStatusChange = (index) => ({ status: index % 2 ? "Todo" : "In Review" });
    const actions = {
      ...buildActions(
        taskListQueries,
        (label) => `Tasks: ${label}`,
        (query) => owner.requestOk(`GET W/tasks?limit=10&${query}`),
      ),
      "Tasks: Most are in private Projects": createGetAction("tasks?limit=10", nonProjectMember),
      "One Task with its context": createGetAction("tasks/WEB-1/context"),
      Comments: createGetAction("tasks/WEB-1/comments?limit=20"),
      "Projects with counts": createGetAction("projects"),
      Statuses: createGetAction("statuses?project=WEB"),
      "Activity of a Project": createGetAction("activity?limit=20&project=TINY"),
      Activity: createGetAction("activity?limit=20"),
      "Activity, most of it private": createGetAction("activity?limit=20", nonProjectMember),
      Documents: createGetAction("documents?limit=20"),
      "Documents, most of them private": createGetAction("documents?limit=20", nonProjectMember),
      "One Document": createGetAction(`documents/${buildId("doc", 3)}`),
      Inbox: createGetAction("inbox?limit=20", nonProjectMember),
      "Unread count": createGetAction("inbox/unread", nonProjectMember),
      "Look up a Task by title": createGetAction(`lookup?kind=task&query=${KNOWN_TITLE}`),
      "Look up a Task by part of its title": createGetAction("lookup?kind=task&query=the zeppelin"),
      "Create a Task": (index) =>
        owner.requestOk("POST W/tasks", { project_id: "WEB", title: `New ${index}`, labels: ["bug"] }),
      "Move a Task": (index) => owner.requestOk("PATCH W/tasks/WEB-13", buildStatusChange(index)),
      Comment: (index) => owner.requestOk("POST W/tasks/WEB-1/comments", { body: `Note ${index}` }),
      "Edit a Document": (index) =>
        owner.requestOk(`PATCH W/documents/${buildId("doc", 5)}`, { title: `Draft ${index}` }),
      "Open the Workspace socket": () => openAndCloseSocket(owner, "W/realtime"),
      "MCP: list my Tasks": () => callMcpTool(owner, "task_list", { assignee: "me", limit: 10 }),
      "MCP: move a Task": (index) =>
        callMcpTool(owner, "task_update", {
          task: "WEB-15",
          ...buildStatusChange(index),
          idempotency_key: crypto.randomUUID(),
        }),
      "Search over MCP": () => callMcpTool(owner, "search", { q: "customer" }),
      ...buildActions(
        searchQueries,
        (label) => `Search for ${label}`,
        (q) => owner.requestOk("GET W/search", { q }),
      ),
      "Search for a code": createGetAction("search?q=WEB-13&limit=3"),
      "Search with a typo": createGetAction("search?q=custmer"),
      "Search for any word of a question": createGetAction(
        "search?match=any&q=what did the customer report about the zeppelin",
      ),
      "Search when most matches are private": createGetAction("search?q=the customer", nonProjectMember),
      "Search as you type a mention": createGetAction("reference-options?q=re"),
    };
    return { actions, objects: [["WORKSPACE", owner.workspaceId]] };
  },
};
