import { app } from "./app.ts";

export { Conversation, DiscussionRun, ItemChat, Workspace } from "../durable-objects/index.ts";

export default { fetch: app.fetch };
