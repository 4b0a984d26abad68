import { z } from "zod";
import { parseInput } from "../../../shared/api/core/input.ts";
import { idSchema } from "../../../shared/api/core/schemas.ts";
import {
  emojiSchema,
  itemAuthorSchema,
  itemMessageBodySchema,
  itemMessageIdSchema,
  messageChannelSchema,
  type ResourceRef,
  resourceRefSchema,
} from "../../../shared/api/items/schemas.ts";
import { isPrivateContainer } from "../../../shared/server/items/built-in.ts";
import { getItemChatStubByContainer } from "../../../shared/server/items/ids.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { MemberContext } from "../../context.ts";
import type { ArchiveSection } from "../archive-section.ts";

const CONTAINERS_PER_CALL = 100;
const timestampSchema = z.int().min(0).max(8.64e15);

const archiveRecordSchema = z.strictObject({
  container: resourceRefSchema,
  message: z.strictObject({
    id: itemMessageIdSchema,
    item: resourceRefSchema,
    author: itemAuthorSchema,
    body: itemMessageBodySchema.nullable(),
    revision: z.int().min(0),
    via: messageChannelSchema,
    replyTo: itemMessageIdSchema.nullable(),
    createdAt: timestampSchema,
    editedAt: timestampSchema.nullable(),
    deletedAt: timestampSchema.nullable(),
    reactions: z.array(z.strictObject({ emoji: emojiSchema, memberId: idSchema, name: z.string() })),
  }),
});

async function* iterateSharedContainers({ env, caller }: MemberContext): AsyncGenerator<ResourceRef> {
  for (let after: string | undefined = ""; after !== undefined;) {
    const page = await getWorkspaceStub(env, caller.workspaceId).listItemContainers({
      after,
      limit: CONTAINERS_PER_CALL,
    });
    yield* page.map((container) => container.ref).filter((ref) => !isPrivateContainer(ref));
    after = page[CONTAINERS_PER_CALL - 1]?.conversationId;
  }
}

export const itemsArchiveSection: ArchiveSection = {
  name: "item_messages",

  async *exportRecords(context) {
    for await (const container of iterateSharedContainers(context)) {
      const chat = getItemChatStubByContainer(context.env, context.caller.workspaceId, container);
      for (let after: number | null = 0; after !== null;) {
        const { messages, next } = await chat.exportMessages({ after });
        for (const message of messages) yield { container, message };
        after = next;
      }
    }
  },

  async importRecords({ env, caller }, records) {
    const parsedRecords = records.map((rawRecord) => parseInput(archiveRecordSchema, rawRecord));
    for (const group of Map.groupBy(parsedRecords, ({ container }) => JSON.stringify(container)).values()) {
      const { container } = group[0] as (typeof group)[number];
      await getItemChatStubByContainer(env, caller.workspaceId, container).importMessages({
        container,
        messages: group.map((record) => record.message),
      });
    }
  },
};
