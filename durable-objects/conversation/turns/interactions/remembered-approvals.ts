import { and, eq } from "drizzle-orm";
import { RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import { defineConversationFeature } from "../../feature.ts";
import { rememberedApprovals as table } from "./schema.ts";

interface ApprovalKey {
  agentId: string;
  tool: string;
  scope: string;
}

export const isApprovalRemembered = (conversation: Actor, { agentId, tool, scope }: ApprovalKey) =>
  conversation.db
    .select({ id: table.id })
    .from(table)
    .where(and(eq(table.agentId, agentId), eq(table.tool, tool), eq(table.scope, scope)))
    .get() !== undefined;

const listRememberedApprovals = (conversation: Actor) => conversation.db.select().from(table).orderBy(table.id).all();

export function rememberApproval(conversation: Actor, approval: ApprovalKey & { label: string }): void {
  if (listRememberedApprovals(conversation).length >= discussLimits.rememberedApprovals) {
    throw new RequestError(
      "limit_reached",
      `Discuss remembers ${discussLimits.rememberedApprovals} approvals at most.`,
    );
  }
  const createdAt = conversation.now();
  conversation.db
    .insert(table)
    .values({ ...approval, id: createId("apr", createdAt), createdAt })
    .onConflictDoNothing()
    .run();
}

export const rememberedApprovalsFeature = defineConversationFeature({
  handlers: {
    "discuss.remembered_approval.list": (context) => ({
      items: listRememberedApprovals(context).map(({ id, tool, scope, label, createdAt }) => ({
        id,
        tool,
        scope,
        label,
        created_at: formatTimestamp(createdAt),
      })),
    }),
    "discuss.remembered_approval.revoke"(context, { approval_id }) {
      requireFound(context.db.delete(table).where(eq(table.id, approval_id)).returning().get(), "That approval");
      return null;
    },
  },
});
