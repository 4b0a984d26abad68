import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, emptyInputSchema, idSchema, pageInputShape } from "../core/schemas.ts";
import { inboxEntrySchema } from "./schemas.ts";

const inboxOperationDefaults = { owner: "workspace", role: "viewer" } as const;
const inboxUnreadCountSchema = z.object({ unread_count: z.int().describe("It stops at 100") });

export const inboxOperations = defineOperations({
  "inbox.list": {
    ...inboxOperationDefaults,
    summary: "List your Inbox, newest first",
    effect: "read",
    route: "GET W/inbox",
    input: z.strictObject({ ...pageInputShape, unread: z.boolean().default(false) }),
    output: createPageSchema(inboxEntrySchema),
  },
  "inbox.count": {
    ...inboxOperationDefaults,
    summary: "Count your unread Inbox entries",
    effect: "read",
    route: "GET W/inbox/unread",
    input: emptyInputSchema,
    output: inboxUnreadCountSchema,
  },
  "inbox.mark": {
    ...inboxOperationDefaults,
    summary: "Mark one Inbox entry as read or unread",
    effect: "write",
    route: "PATCH W/inbox/{entry_id}",
    input: z.strictObject({ entry_id: idSchema, read: z.boolean() }),
    output: inboxUnreadCountSchema,
  },
  "inbox.read_through": {
    ...inboxOperationDefaults,
    summary: "Mark an Inbox entry and all older ones as read",
    effect: "write",
    route: "POST W/inbox/read",
    input: z.strictObject({ through: idSchema }),
    output: inboxUnreadCountSchema,
  },
});
