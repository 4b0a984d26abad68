import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { idSchema, noContentSchema } from "../core/schemas.ts";
import {
  createOffsetPageSchema,
  defineReadDefaults,
  defineWriteDefaults,
  offsetPageInputShape,
  projectIdShape,
} from "./conventions.ts";
import {
  discussionInputSchema,
  discussionSchema,
  panelRetryTargets,
  panelRunSchema,
  panelRunSummarySchema,
  panelTopicSchema,
} from "./schemas.ts";

const discussionParamsSchema = z.strictObject({ discussion_id: idSchema });
const panelRunParamsSchema = z.strictObject({ run_id: idSchema });
const runInBackgroundSchema = z.boolean().default(false).describe("Answer at once, while the run goes on");

export const discussionOperations = defineOperations({
  "discussion.create": {
    ...defineWriteDefaults("discussions:CreateDiscussion"),
    summary: "Save a panel of models that can think over any topic",
    route: "POST /api/v1/discussions",
    status: 201,
    input: discussionInputSchema.extend(projectIdShape),
    output: discussionSchema,
    mcp: true,
  },
  "discussion.list": {
    ...defineReadDefaults("discussions:ListDiscussions"),
    summary: "List the saved panels, newest first",
    route: "GET /api/v1/discussions",
    input: z.strictObject({ ...projectIdShape, ...offsetPageInputShape }),
    output: createOffsetPageSchema(discussionSchema),
    mcp: true,
  },
  "discussion.get": {
    ...defineReadDefaults("discussions:GetDiscussion"),
    summary: "Read a saved panel",
    route: "GET /api/v1/discussions/{discussion_id}",
    input: discussionParamsSchema,
    output: discussionSchema,
    mcp: true,
  },
  "discussion.update": {
    ...defineWriteDefaults("discussions:UpdateDiscussion"),
    summary: "Change a saved panel. Participants, synthesis, tags and limits are replaced whole",
    route: "PATCH /api/v1/discussions/{discussion_id}",
    input: discussionInputSchema.partial().extend(discussionParamsSchema.shape),
    output: discussionSchema,
    mcp: true,
  },
  "discussion.delete": {
    ...defineWriteDefaults("discussions:DeleteDiscussion"),
    summary: "Delete a panel and its runs. Transcripts and outcome Documents stay",
    route: "DELETE /api/v1/discussions/{discussion_id}",
    status: 204,
    input: discussionParamsSchema,
    output: noContentSchema,
    mcp: true,
    destructive: true,
  },

  "discussion_run.create": {
    ...defineWriteDefaults("discussions:CreateDiscussionRun"),
    owner: "edge",
    summary: "Have a panel think over a topic, and wait for its outcome",
    route: "POST /api/v1/discussions/{discussion_id}/runs",
    status: 201,
    input: discussionParamsSchema.extend({ topic: panelTopicSchema, background: runInBackgroundSchema }),
    output: panelRunSchema,
    mcp: true,
    assistant: true,
  },
  "discussion_run.list": {
    ...defineReadDefaults("discussions:ListDiscussionRuns"),
    owner: "edge",
    summary: "List a panel's runs, newest first",
    route: "GET /api/v1/discussions/{discussion_id}/runs",
    input: discussionParamsSchema.extend(offsetPageInputShape),
    output: createOffsetPageSchema(panelRunSummarySchema),
    mcp: true,
  },
  "discussion_run.get": {
    ...defineReadDefaults("discussions:GetDiscussionRun"),
    owner: "edge",
    summary: "Read a run with each of its turns",
    route: "GET /api/v1/discussions/runs/{run_id}",
    input: panelRunParamsSchema,
    output: panelRunSchema,
    mcp: true,
  },
  "discussion_run.export": {
    ...defineReadDefaults("discussions:GetDiscussionRun"),
    owner: "edge",
    summary: "Download a run as Markdown",
    route: "GET /api/v1/discussions/runs/{run_id}/export",
    responseMediaType: "text/markdown",
    input: panelRunParamsSchema,
    output: z.string(),
  },
  "discussion_run.watch": {
    ...defineReadDefaults("discussions:GetDiscussionRun"),
    owner: "edge",
    summary: "Watch a run's turns as they are written",
    route: "GET /api/v1/discussions/runs/{run_id}/socket",
    responseMediaType: "websocket",
    input: panelRunParamsSchema.extend({ after: z.int().min(0).default(0) }),
    output: z.unknown(),
  },
  "discussion_run.cancel": {
    ...defineWriteDefaults("discussions:CreateDiscussionRun"),
    owner: "edge",
    summary: "Stop a run, keeping its finished turns",
    route: "POST /api/v1/discussions/runs/{run_id}/cancel",
    input: panelRunParamsSchema,
    output: panelRunSchema,
    mcp: true,
  },
  "discussion_run.retry": {
    ...defineWriteDefaults("discussions:CreateDiscussionRun"),
    owner: "edge",
    summary: "Repeat only a run's failed turns, or only its synthesis",
    route: "POST /api/v1/discussions/runs/{run_id}/retry",
    input: panelRunParamsSchema.extend({
      only: z.enum(panelRetryTargets).default("failed_turns"),
      background: runInBackgroundSchema,
    }),
    output: panelRunSchema,
    mcp: true,
  },
  "discussion_run.publish": {
    ...defineWriteDefaults("discussions:CreateDiscussionRun"),
    owner: "edge",
    summary: "Share a run that was convened from Discuss with its Project",
    route: "POST /api/v1/discussions/runs/{run_id}/publish",
    input: panelRunParamsSchema.extend({
      project_id: idSchema.optional().describe("Needed for a run from a template"),
    }),
    output: panelRunSchema,
  },
});
