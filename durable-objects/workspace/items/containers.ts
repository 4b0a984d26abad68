import { and, eq, gt, sql } from "drizzle-orm";
import { CONVERSATION_ID_CHARS } from "../../../shared/api/items/ids.ts";
import type { ResourceRef } from "../../../shared/api/items/schemas.ts";
import { builtInAppIds, getPrivateContainerRef } from "../../../shared/server/items/built-in.ts";
import { generateUnusedCode, getItemChatStubByContainer } from "../../../shared/server/items/ids.ts";
import { type Actor, definePreparedStatements } from "../../actor/actor.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { WORKSPACE_CONTAINER_ID } from "./built-in-apps.ts";
import { itemContainers as containerTable } from "./schema.ts";

const refColumns = { type: containerTable.type, id: containerTable.id };
const buildContainerCondition = ({ type, id }: ResourceRef) =>
  and(eq(containerTable.type, type), eq(containerTable.id, id));

const getFindContainerStatement = definePreparedStatements((db) =>
  db
    .select(refColumns)
    .from(containerTable)
    .where(eq(containerTable.conversationId, sql.placeholder("conversationId")))
    .prepare(),
);

const findContainer = (workspace: Actor, conversationId: string) =>
  getFindContainerStatement(workspace).get({ conversationId }) ?? null;

const eraseItemChatJob = defineOutboxJob("item_chat.erase", async (workspace, container: ResourceRef) => {
  await getItemChatStubByContainer(workspace.env, workspace.name, container).erase(null);
});

function eraseContainer(workspace: Actor, container: ResourceRef): void {
  const deletedRow = workspace.db.delete(containerTable).where(buildContainerCondition(container)).returning().get();
  if (deletedRow) eraseItemChatJob.enqueue(workspace, deletedRow.conversationId, container);
}

/** Safe to retry: the target skips messages that it already has, and the originals are cleared last. */
const migrateItemChatJob = defineOutboxJob(
  "item_chat.carry_over",
  async (workspace, move: { item: ResourceRef; from: ResourceRef; to: ResourceRef }) => {
    const { item, to: container } = move;
    const sourceChat = getItemChatStubByContainer(workspace.env, workspace.name, move.from);
    for (let after: number | null = 0; after !== null;) {
      const { messages, next: nextCursor } = await sourceChat.exportMessages({ after, item });
      if (messages.length > 0)
        await getItemChatStubByContainer(workspace.env, workspace.name, container).importMessages({
          container,
          messages,
        });
      after = nextCursor;
    }
    await sourceChat.clearMessageBodies({ item });
  },
);

export const itemContainersFeature = defineWorkspaceFeature({
  jobs: [eraseItemChatJob, migrateItemChatJob],
  calls: {
    findItemContainer: disableAutoTransaction<WorkspaceCallHandlers["findItemContainer"]>(
      (workspace, { conversationId }) => findContainer(workspace, conversationId),
    ),

    openItemContainer(workspace, { ref: container, preferredId }) {
      const existingRow = workspace.db.select().from(containerTable).where(buildContainerCondition(container)).get();
      if (existingRow) return existingRow.conversationId;
      const isTaken = (id: string) => findContainer(workspace, id) !== null;
      const conversationId =
        preferredId && !isTaken(preferredId) ? preferredId : generateUnusedCode(CONVERSATION_ID_CHARS, isTaken);
      workspace.db
        .insert(containerTable)
        .values({ ...container, conversationId })
        .run();
      return conversationId;
    },

    listItemContainers: (workspace, { after, limit }) =>
      workspace.db
        .select({ conversationId: containerTable.conversationId, ref: refColumns })
        .from(containerTable)
        .where(gt(containerTable.conversationId, after))
        .orderBy(containerTable.conversationId)
        .limit(limit)
        .all(),
  },
  listeners: [
    {
      "project.deleting"(workspace, { projectId }) {
        for (const appId of builtInAppIds) eraseContainer(workspace, { type: `${appId}.project`, id: projectId });
      },
      "document.published"(workspace, { documentId: id, projectId, formerOwnerId }) {
        const from = getPrivateContainerRef(formerOwnerId);
        if (!workspace.db.select().from(containerTable).where(buildContainerCondition(from)).get()) return;
        const to = { type: from.type, id: projectId ?? WORKSPACE_CONTAINER_ID };
        migrateItemChatJob.enqueue(workspace, id, { item: { type: "docs.document", id }, from, to });
      },
      "member.removed": (workspace, { membershipId }) =>
        eraseContainer(workspace, getPrivateContainerRef(membershipId)),
    },
  ],
});
