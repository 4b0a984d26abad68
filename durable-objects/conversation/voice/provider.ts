import type { LiveCreateParams } from "openai/resources/live/live";
import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { voiceLimits } from "../../../shared/api/voice/limits.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { logError, logInfo } from "../../../shared/server/platform/log.ts";

const createSessionResponseSchema = z.object({
  session: z.object({ id: z.string().min(1).max(200) }),
  transport: z.object({ sdp: z.string() }),
});

export const getVoiceModel = (env: Env) => env.VOICE_MODEL || "gpt-live-1.1";

const createUnavailableError = (reason: string) =>
  new RequestError("voice_unavailable", `${reason} You can keep using Discuss by text.`);

function fetchFromProvider(
  env: Env,
  path: string,
  init: RequestInit & { headers: Record<string, string> },
): Promise<Response> {
  const baseUrl = (env.VOICE_BASE_URL || "https://api.openai.com/v1").replace(/\/$/, "");
  return fetch(`${baseUrl}/live/sessions${path}`, {
    ...init,
    headers: { ...init.headers, Authorization: `Bearer ${env.VOICE_API_KEY}` },
    redirect: "manual",
    signal: AbortSignal.timeout(voiceLimits.providerMs),
  });
}

export function requireVoiceProvider(env: Env): void {
  if (!env.VOICE_API_KEY) throw createUnavailableError("No voice provider is set up.");
}

export async function openVoiceSession(env: Env, params: LiveCreateParams): Promise<{ id: string; sdp: string }> {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetchFromProvider(env, "", { method: "POST", headers, body: JSON.stringify(params) });
    if (response.ok) {
      const { session, transport } = createSessionResponseSchema.parse(await response.json());
      return { id: session.id, sdp: transport.sdp };
    }
    await response.body?.cancel();
    logInfo("voice.refused", { status: response.status });
    throw response.status === 400
      ? createInvalidRequestError("The voice provider did not accept this offer.")
      : createUnavailableError(`The voice provider answered with status ${response.status}.`);
  } catch (error) {
    if (error instanceof RequestError) throw error;
    logError("voice.unreachable", error);
    throw createUnavailableError("The voice provider gave no usable answer.");
  }
}

/**
 * Resolves once the provider confirms that session `id` is closed. Uses the sideband WebSocket, because the provider's
 * hang-up route supports only SIP calls.
 */
export async function closeVoiceSession(env: Env, id: string): Promise<void> {
  const response = await fetchFromProvider(env, `/${encodeURIComponent(id)}/attach`, {
    headers: { Upgrade: "websocket" },
  });
  const sideband = response.webSocket;
  if (!sideband) {
    await response.body?.cancel();
    if (response.status === 404 || response.status === 410) return;
    throw new Error(`The voice provider rejected the sideband WebSocket with status ${response.status}`);
  }
  const { promise: closeConfirmation, resolve, reject } = Promise.withResolvers<void>();
  const rejectUnconfirmed = () =>
    reject(new Error(`The voice provider sent no "session.closed" event (timeout: ${voiceLimits.providerMs} ms)`));
  const timeoutId = setTimeout(rejectUnconfirmed, voiceLimits.providerMs);
  sideband.addEventListener("close", rejectUnconfirmed);
  sideband.addEventListener("message", ({ data }) => {
    if (JSON.parse(String(data)).type === "session.closed") resolve();
  });
  sideband.accept();
  sideband.send(JSON.stringify({ type: "session.close" }));
  await closeConfirmation.finally(() => {
    clearTimeout(timeoutId);
    if (sideband.readyState === WebSocket.OPEN) sideband.close(1000);
  });
}
