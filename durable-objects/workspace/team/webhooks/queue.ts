import { and, eq, isNotNull, lte, min } from "drizzle-orm";
import { createId } from "../../../../shared/api/core/ids.ts";
import { teamLimits } from "../../../../shared/api/team/limits.ts";
import type { WebhookEvent, WebhookPayload } from "../../../../shared/api/webhooks/schemas.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import { type Actor, definePreparedStatements } from "../../../actor/actor.ts";
import { defineOutboxJob } from "../../../actor/jobs.ts";
import { createRowPruner } from "../../../sql/tables.ts";
import { webhookDeliveries as deliveries, type WebhookDeliveryRow, type WebhookRow, webhooks } from "./schema.ts";
import { postWebhook } from "./send.ts";

/** Prevents an import of thousands of Tasks from opening thousands of connections. */
const MAX_CONCURRENT_DELIVERIES = 4;
const HTTP_GONE = 410;

const getEnabledWebhooksStatement = definePreparedStatements((db) =>
  db.select().from(webhooks).where(eq(webhooks.enabled, true)).prepare(),
);
const pruneDeliveries = createRowPruner(deliveries, deliveries.createdAt);

async function attemptDelivery(workspace: Actor, webhook: WebhookRow, delivery: WebhookDeliveryRow): Promise<void> {
  const { status = 0, result } = await postWebhook(workspace, webhook, delivery);
  const now = workspace.now();
  const isDelivered = status >= 200 && status < 300;
  const retryDelayMs = isDelivered || status === HTTP_GONE ? undefined : teamLimits.webhookRetryMs[delivery.attempts];
  workspace.transaction(() => {
    workspace.db
      .update(deliveries)
      .set({
        state: isDelivered ? "delivered" : retryDelayMs === undefined ? "failed" : "pending",
        attempts: delivery.attempts + 1,
        lastResult: result,
        lastAttemptAt: now,
        nextAttemptAt: retryDelayMs === undefined ? null : now + retryDelayMs,
      })
      .where(eq(deliveries.id, delivery.id))
      .run();
    if (status === HTTP_GONE)
      workspace.db.update(webhooks).set({ enabled: false }).where(eq(webhooks.id, webhook.id)).run();
  });
}

/** One job per webhook. It sends the due deliveries, then reschedules itself for the next one. */
export const dispatchWebhookJob = defineOutboxJob<Actor, string>(
  "webhook.dispatch",
  async (workspace, webhookId): Promise<void> => {
    const { db } = workspace;
    const webhook = getEnabledWebhooksStatement(workspace)
      .all()
      .find(({ id }) => id === webhookId);
    if (!webhook) return;
    const isPending = and(eq(deliveries.webhookId, webhookId), isNotNull(deliveries.nextAttemptAt));
    const dueDeliveries = db
      .select()
      .from(deliveries)
      .where(and(isPending, lte(deliveries.nextAttemptAt, workspace.now())))
      .orderBy(deliveries.nextAttemptAt)
      .limit(MAX_CONCURRENT_DELIVERIES)
      .all();
    await Promise.all(dueDeliveries.map((delivery) => attemptDelivery(workspace, webhook, delivery)));
    const nextAttemptAt = db
      .select({ at: min(deliveries.nextAttemptAt) })
      .from(deliveries)
      .where(isPending)
      .get()?.at;
    if (nextAttemptAt != null) dispatchWebhookJob.enqueueAt(workspace, webhookId, nextAttemptAt, webhookId);
  },
);

export const scheduleWebhookDispatch = (workspace: Actor, webhookId: string) =>
  dispatchWebhookJob.enqueue(workspace, webhookId, webhookId);

export function enqueueWebhookDelivery(
  workspace: Actor,
  webhookId: string,
  type: WebhookPayload["type"],
  data: WebhookPayload["data"],
): WebhookDeliveryRow {
  const now = workspace.now();
  const payload = { type, timestamp: formatTimestamp(now), data: { workspace_id: workspace.name, ...data } };
  pruneDeliveries(workspace, now - teamLimits.webhookHistoryMs);
  const delivery = workspace.db
    .insert(deliveries)
    .values({
      id: createId("whd", now),
      webhookId,
      payload,
      state: "pending",
      attempts: 0,
      nextAttemptAt: now,
      createdAt: now,
    })
    .returning()
    .get();
  scheduleWebhookDispatch(workspace, webhookId);
  return delivery;
}

/** Runs in the transaction of the change that caused the event. */
export function publishWebhookEvent(workspace: Actor, type: WebhookEvent, data: WebhookPayload["data"]): void {
  for (const { id, events } of getEnabledWebhooksStatement(workspace).all()) {
    if (events.includes(type)) enqueueWebhookDelivery(workspace, id, type, data);
  }
}
