import type { PanelRunFrame, PanelTurn } from "../../shared/api/panels/schemas.ts";
import { type Args, type Client, newKey } from "../../shared/client/index.ts";
import { type ConnectionOptions, connectClient } from "./connect.ts";
import { printJson, printStatus } from "./terminal.ts";

const toSnakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Each flag maps to the request field of the same name. The server validates the values. */
export async function runCreateDiscussionCommand({ url, token, ...flags }: ConnectionOptions): Promise<void> {
  const client = await connectClient({ url, token });
  const fields = Object.fromEntries(Object.entries(flags).map(([flag, value]) => [toSnakeCase(flag), value]));
  printJson(
    await client.request("POST /api/v1/discussions", fields as Args<"POST /api/v1/discussions">, { key: newKey() }),
  );
}

function formatTurnProgress({ step, round, name, state, error }: PanelTurn): string {
  const label = step === "synthesis" ? "Synthesis" : `${step === "review" ? "Review" : `Round ${round + 1}`}, ${name}`;
  return `${label}: ${state}${error ? ` (${error.message})` : ""}`;
}

function watchRun(client: Client, runId: string): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let cursor = 0;
  const socket = client.socket<PanelRunFrame>(
    "GET /api/v1/discussions/runs/{run_id}/socket",
    () => ({ run_id: runId, after: cursor }),
    {
      onFrame(frame) {
        if (frame.type !== "events") return;
        cursor = frame.cursor;
        for (const event of frame.events) {
          if ("turn" in event && event.turn.state !== "pending") printStatus(formatTurnProgress(event.turn));
          if ("run" in event && ["completed", "failed"].includes(event.run.status)) resolve();
        }
      },
      onStatus(status) {
        // Checks the run on each disconnect, so that a deleted run or a revoked token does not cause endless reconnects.
        if (status === "open") return;
        client
          .request("GET /api/v1/discussions/runs/{run_id}", { run_id: runId })
          .catch((error) => error.transient || reject(error));
      },
    },
  );
  return promise.finally(socket.close);
}

export async function runCreateDiscussionRunCommand(
  options: ConnectionOptions & { discussionId: string; topic: string },
): Promise<void> {
  const client = await connectClient(options);
  const body = { discussion_id: options.discussionId, topic: options.topic, background: true };
  const { id } = await client.request("POST /api/v1/discussions/{discussion_id}/runs", body, { key: newKey() });
  printStatus(`Started ${id}`);
  await watchRun(client, id);
  const run = await client.request("GET /api/v1/discussions/runs/{run_id}", { run_id: id });
  printJson(run);
  if (run.error) throw new Error(run.error.message);
}
