import { buildItemChatName } from "../../../shared/server/items/ids.ts";
import { importExpandedWorkspace } from "./seeding.ts";
import { callMcpTool, openAndCloseSocket } from "./surfaces.ts";
import { createSeededRandom, generateText } from "./text-generator.ts";

const CAPABILITIES_ROUTE = "POST /api/capabilities/v1";
const TASK_COUNT = 20;
/** The rate limit is ten writes per author in ten seconds. */
const AUTHOR_COUNT = 10;
const ref = { type: "tasks.task", id: "BEN-1" };

const runChatAction = (member, id, input) =>
  member.requestOk(`${CAPABILITIES_ROUTE}/actions/chat/${id}`, { input }, { key: crypto.randomUUID() });
const postItemMessage = (member, input) => runChatAction(member, "discussion.post", input);

/** Seeds a container with `count` messages: half on one Task, and the rest spread over the others. */
async function seedContainer(harness, count) {
  const template = await harness.createTeam();
  const project = await template.requestOk("POST W/projects", { name: "Bench", key: "BEN" });
  const taskIds = [];
  while (taskIds.length < TASK_COUNT)
    taskIds.push((await template.requestOk("POST W/tasks", { project_id: "BEN", title: "Busy" })).id);
  await postItemMessage(template, { ref, body: "First" });
  const random = createSeededRandom(count);
  const owner = await importExpandedWorkspace(harness, template, {
    item_messages: ([{ container, message }]) =>
      Array.from({ length: count }, (_, index) => ({
        container,
        message: {
          ...message,
          id: `Seed${String(index).padStart(6, "0")}`,
          item: { ...ref, id: taskIds[index % 2 ? 0 : (index / 2) % TASK_COUNT] },
          body: generateText(random, 15),
        },
      })),
  });
  return { owner, container: { type: "tasks.project", id: project.id } };
}

export const itemsScenario = {
  unit: "item messages",
  sizes: [1000, 10_000, 100_000],
  async seedData(harness, count) {
    const { owner, container } = await seedContainer(harness, count);
    const authors = [owner];
    while (authors.length < AUTHOR_COUNT) authors.push(await owner.invite());
    let writeCount = 0;
    const getNextAuthor = () => authors[writeCount++ % AUTHOR_COUNT];
    const createQueryAction = (id, input) => () =>
      owner.requestOk(`${CAPABILITIES_ROUTE}/queries/chat/${id}`, { input });
    const { counter } = await owner.requestOk("GET W/items/thread", ref);
    const actions = {
      "Newest page": createQueryAction("discussion.list", { ref }),
      "Oldest page": createQueryAction("discussion.list", { ref, cursor: "101" }),
      "One message": createQueryAction("message.read", { id: "Seed000050" }),
      "A thread as the web app shows it": () => owner.requestOk("GET W/items/thread", ref),
      "Changes since a counter": () => owner.requestOk("GET W/items/changes", { ...ref, after: counter }),
      "The container's threads": () => owner.requestOk("GET W/items/threads", container),
      "Open the socket": () => openAndCloseSocket(owner, `W/items/socket?${new URLSearchParams(ref)}`),
      "MCP: newest page": () => callMcpTool(owner, "chat__query__discussion.list", { ref }),
      Reply: () => postItemMessage(getNextAuthor(), { ref, body: "One more", replyTo: "Seed000001" }),
      async "Post and delete"() {
        const member = getNextAuthor();
        const { id } = (await postItemMessage(member, { ref, body: "Never mind" })).data.ref;
        await runChatAction(member, "message.delete", { id, revision: 0 });
      },
      React: (index) =>
        getNextAuthor().requestOk(
          `PUT /api/chat/conversations/Seed/messages/Seed000${100 + index}/reactions/%F0%9F%91%8D`,
        ),
    };
    return { actions, objects: [["ITEM_CHAT", buildItemChatName(owner.workspaceId, container)]] };
  },
};
