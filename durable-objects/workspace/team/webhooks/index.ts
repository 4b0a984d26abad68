import { and, desc, eq, lt } from "drizzle-orm";
import { RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import { teamLimits } from "../../../../shared/api/team/limits.ts";
import type { WebhookDelivery, WebhookView } from "../../../../shared/api/webhooks/schemas.ts";
import { requireAllowedUrl } from "../../../../shared/server/platform/outbound-urls.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../../../shared/utilities/time.ts";
import { parseNumericCursor, toPage } from "../../../sql/pagination.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature, type WorkspaceListeners } from "../../feature.ts";
import { dispatchWebhookJob, enqueueWebhookDelivery, publishWebhookEvent, scheduleWebhookDispatch } from "./queue.ts";
import { webhookDeliveries as deliveries, type WebhookDeliveryRow, type WebhookRow, webhooks } from "./schema.ts";
import { getWebhookSecret } from "./send.ts";

const toWebhookView = ({ id, url, events, enabled, createdAt }: WebhookRow): WebhookView => ({
  id,
  url,
  events,
  enabled,
  created_at: formatTimestamp(createdAt),
});

const toDeliveryView = (delivery: WebhookDeliveryRow): WebhookDelivery => ({
  id: delivery.id,
  payload: delivery.payload,
  state: delivery.state,
  attempts: delivery.attempts,
  last_result: delivery.lastResult,
  last_attempt_at: formatNullableTimestamp(delivery.lastAttemptAt),
  next_attempt_at: formatNullableTimestamp(delivery.nextAttemptAt),
});

const listWebhooks = ({ db }: WorkspaceContext) => db.select().from(webhooks).orderBy(webhooks.id).all();

const requireWebhook = ({ db }: WorkspaceContext, id: string) =>
  requireFound(db.select().from(webhooks).where(eq(webhooks.id, id)).get(), "That webhook");

function requireEnabledWebhook(context: WorkspaceContext, id: string): void {
  if (!requireWebhook(context, id).enabled)
    throw new RequestError("conflict", "That webhook is paused. Resume it first.");
}

const webhookListeners: WorkspaceListeners = {
  notice: (workspace, { type, data }) => publishWebhookEvent(workspace, type, data),
  "task.changed": (workspace, { change, task, caller }) =>
    publishWebhookEvent(workspace, `task.${change}`, {
      task_id: task.id,
      project_id: task.projectId,
      revision: task.revision,
      actor_id: caller.membershipId,
    }),
};

export const webhookFeature = defineWorkspaceFeature({
  jobs: [dispatchWebhookJob],
  listeners: [webhookListeners],
  handlers: {
    "webhook.create"(context, { url, events }) {
      if (listWebhooks(context).length >= teamLimits.webhooks) {
        throw new RequestError("limit_reached", `A Workspace may have ${teamLimits.webhooks} webhooks.`);
      }
      const createdAt = context.now();
      const { href } = requireAllowedUrl(url, context.caller, "url");
      const webhook = { id: createId("whk", createdAt), url: href, events, enabled: true, secretVersion: 1, createdAt };
      context.db.insert(webhooks).values(webhook).run();
      return toWebhookView(webhook);
    },

    "webhook.list": (context) => ({ items: listWebhooks(context).map(toWebhookView) }),

    "webhook.secret.get": (context, { webhook_id }) => ({
      secret: getWebhookSecret(context, requireWebhook(context, webhook_id)),
    }),

    "webhook.update"(context, { webhook_id, rotate_secret, ...changes }) {
      const before = requireWebhook(context, webhook_id);
      const after = { ...before, ...changes, secretVersion: before.secretVersion + Number(rotate_secret) };
      if (after.url !== before.url) after.url = requireAllowedUrl(after.url, context.caller, "url").href;
      context.db.update(webhooks).set(after).where(eq(webhooks.id, webhook_id)).run();
      if (after.enabled && !before.enabled) scheduleWebhookDispatch(context, webhook_id);
      return toWebhookView(after);
    },

    "webhook.delete"(context, { webhook_id }) {
      const { id } = requireWebhook(context, webhook_id);
      context.db.delete(deliveries).where(eq(deliveries.webhookId, id)).run();
      context.db.delete(webhooks).where(eq(webhooks.id, id)).run();
      dispatchWebhookJob.cancel(context, id);
      return null;
    },

    "webhook.ping"(context, { webhook_id }) {
      requireEnabledWebhook(context, webhook_id);
      return toDeliveryView(enqueueWebhookDelivery(context, webhook_id, "ping", {}));
    },

    "webhook.delivery.list"(context, { webhook_id, cursor, limit }) {
      const { id } = requireWebhook(context, webhook_id);
      const isOlder = cursor === undefined ? undefined : lt(deliveries.position, parseNumericCursor(cursor));
      const rows = context.db
        .select()
        .from(deliveries)
        .where(and(eq(deliveries.webhookId, id), isOlder))
        .orderBy(desc(deliveries.position))
        .limit(limit + 1)
        .all();
      return toPage(rows, limit, (delivery) => delivery.position, toDeliveryView);
    },

    "webhook.delivery.resend"(context, { webhook_id, delivery_id }) {
      requireEnabledWebhook(context, webhook_id);
      const delivery = context.db
        .update(deliveries)
        .set({ state: "pending", nextAttemptAt: context.now() })
        .where(and(eq(deliveries.id, delivery_id), eq(deliveries.webhookId, webhook_id)))
        .returning()
        .get();
      scheduleWebhookDispatch(context, webhook_id);
      return toDeliveryView(requireFound(delivery, "That delivery"));
    },
  },
});
