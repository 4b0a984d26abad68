import { createHmac } from "node:crypto";
import { teamLimits } from "../../../../shared/api/team/limits.ts";
import { deriveKey } from "../../../../shared/server/platform/crypto.ts";
import { fetchWithoutRedirects, RedirectNotAllowedError } from "../../../../shared/server/platform/outbound-urls.ts";
import { SECOND } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import type { WebhookDeliveryRow, WebhookRow } from "./schema.ts";

const deriveSigningKey = ({ env }: Actor, { id, secretVersion }: WebhookRow) =>
  deriveKey(env, `webhook ${id} ${secretVersion}`);

export const getWebhookSecret = (workspace: Actor, webhook: WebhookRow) =>
  `whsec_${deriveSigningKey(workspace, webhook).toString("base64")}`;

/**
 * Makes one delivery attempt in the Standard Webhooks format. The response body is never read, so it cannot leak to an
 * admin or a log.
 */
export async function postWebhook(
  workspace: Actor,
  webhook: WebhookRow,
  { id, payload }: WebhookDeliveryRow,
): Promise<{ status?: number; result: string }> {
  const body = JSON.stringify(payload);
  const timestamp = String(Math.floor(workspace.now() / SECOND));
  const signature = createHmac("sha256", deriveSigningKey(workspace, webhook)).update(`${id}.${timestamp}.${body}`);
  try {
    const response = await fetchWithoutRedirects(webhook.url, {
      method: "POST",
      body,
      headers: {
        "Content-Type": "application/json",
        "User-Agent": "Colloquy",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${signature.digest("base64")}`,
      },
      signal: AbortSignal.timeout(teamLimits.webhookTimeoutMs),
    });
    await response.body?.cancel();
    return { status: response.status, result: `HTTP ${response.status}` };
  } catch (error) {
    if (error instanceof RedirectNotAllowedError) return { result: "Redirected" };
    return { result: Object(error).name === "TimeoutError" ? "Timed out" : "Could not connect" };
  }
}
