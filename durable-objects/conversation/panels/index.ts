import { z } from "zod";
import { discussAgent } from "../../../shared/api/core/caller.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import { formatRunCaveat } from "../../../shared/api/panels/formatting.ts";
import type { StartedRun } from "../../../shared/api/panels/rpc.ts";
import type { PanelRun, PanelRunPart } from "../../../shared/api/panels/schemas.ts";
import { panelNameSchema, panelTopicSchema } from "../../../shared/api/panels/schemas.ts";
import { panelTemplateNames } from "../../../shared/api/panels/templates.ts";
import { getPanelRunStub, waitForPanelRunEnd } from "../../../shared/server/panels/runs.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { defineConversationFeature } from "../feature.ts";
import { createToolCallPlan, defineTool, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";

function toPanelOutcome({ conversation }: TurnContext, run: PanelRun): ToolOutcome {
  if (run.error) {
    const summary = `The panel gave no outcome. ${run.error.message}`;
    return { failed: true, result: { error: summary }, summary, answer: summary };
  }
  const caveat = formatRunCaveat(run) ?? undefined;
  const href = webPaths.run(conversation.workspaceId, run.id);
  return {
    result: { outcome: run.outcome, run_id: run.id, caveat },
    summary: caveat ?? "The panel reached an outcome",
    answer: [caveat && `> ${caveat}`, run.outcome].filter(Boolean).join("\n\n"),
    sources: [{ kind: "discussion_run", id: run.id, label: run.discussion_name, href }],
  };
}

const panelConveneTool = defineTool({
  name: "panel_convene",
  label: "Convene a panel",
  description:
    "Have a panel of models think over a hard question, when the member asks for a debate, a review or a second opinion. The panel sees only the topic. The run is private to the member.",
  effect: "delegate",
  input: z.object({
    topic: panelTopicSchema,
    panel: panelNameSchema
      .default("debate")
      .describe(`A saved panel's name, or one of: ${panelTemplateNames.join(", ")}`),
  }),
  isAvailable: (turn) => turn.caller.agent?.id === discussAgent.id,

  async run(turn, { key, input }) {
    const { env, workspaceId } = turn.conversation;
    const startedRun = await getWorkspaceStub(env, workspaceId).startRun({
      caller: turn.caller,
      operation: "discussion_run.create",
      source: { convene: input.panel },
      topic: input.topic,
      key,
    });
    turn.showPart({ type: "panel_run", ...startedRun } satisfies PanelRunPart);
    return toPanelOutcome(turn, await waitForPanelRunEnd(env, { workspaceId, runId: startedRun.id }, turn.signal));
  },

  async settle(turn, { key }) {
    const { env, workspaceId } = turn.conversation;
    const startedRun = await getWorkspaceStub(env, workspaceId).settle({ caller: turn.caller, key });
    if (!startedRun) return null;
    const { id: runId } = startedRun.value as StartedRun;
    return toPanelOutcome(turn, await getPanelRunStub(env, { workspaceId, runId }).cancel(null));
  },
});

export const conversationPanelsFeature = defineConversationFeature({
  plugins: [
    {
      tools: [panelConveneTool],
      parseCommand(_turn, text) {
        const command = /^\/panel(?:\s+(.*))?$/is.exec(text);
        if (!command) return undefined;
        if (!command[1])
          return { reply: "Give the panel a topic, such as `/panel Should we move the queue to Kafka?`" };
        return createToolCallPlan(panelConveneTool, { topic: command[1] });
      },
    },
  ],
});
