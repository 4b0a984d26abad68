import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema } from "../core/schemas.ts";
import {
  discussionToolSchema,
  generationResultSchema,
  jsonObjectSchema,
  panelActorSchema,
  panelProjectSchema,
} from "../panel-records/schemas.ts";
import {
  createOffsetPageSchema,
  defineReadDefaults,
  defineWriteDefaults,
  offsetPageInputShape,
  projectIdShape,
} from "../panels/conventions.ts";
import { panelLimits } from "../panels/limits.ts";
import { panelNameSchema, panelTagsSchema, panelTopicSchema } from "../panels/schemas.ts";
import { workLimits } from "../work/limits.ts";

const panelProjectNameSchema = z.string().trim().min(1).max(workLimits.projectNameChars);
const panelProjectParamsSchema = z.strictObject({ project_id: idSchema });
const actorParamsSchema = z.strictObject({ actor_id: idSchema });
const toolParamsSchema = z.strictObject({ tool_id: idSchema });

const actorInputSchema = z.strictObject({
  name: panelNameSchema,
  external_id: panelNameSchema.nullish(),
  instructions: z.string().max(panelLimits.promptChars).nullish(),
  agent_id: idSchema.nullish(),
  tags: panelTagsSchema.optional(),
});

const discussionToolInputSchema = z.strictObject({
  name: panelNameSchema,
  type: z.literal("discussion", 'Only "discussion" tools are supported'),
  description: z.string().max(panelLimits.promptChars).nullish(),
  parameters: jsonObjectSchema
    .refine(
      (schema) => JSON.stringify(schema).length <= panelLimits.toolParametersChars,
      `At most ${panelLimits.toolParametersChars} characters of JSON`,
    )
    .nullish()
    .describe("The JSON Schema shown to the model. By default, one required string `topic`"),
  discussion_id: idSchema.optional(),
  discussion: z.strictObject({ discussion_id: idSchema }).optional().describe("Another way to give `discussion_id`"),
});

const generationMessageContentSchema = z.union([
  z.string(),
  z.array(z.object({ type: z.literal("text"), text: z.string() })),
]);

/**
 * Operations on the Workspace's Projects in the Discussions API's format, and on the actors to which turns are
 * attributed.
 */
export const panelSetupOperations = defineOperations({
  "panel_project.create": {
    ...defineWriteDefaults("projects:CreateProject"),
    withinProjects: undefined,
    summary: "Create a Project from its name alone",
    route: "POST /api/v1/projects",
    status: 201,
    input: z.strictObject({ name: panelProjectNameSchema }),
    output: panelProjectSchema,
  },
  "panel_project.list": {
    ...defineReadDefaults("projects:GetProject"),
    summary: "List the Projects",
    route: "GET /api/v1/projects",
    input: emptyInputSchema,
    output: z.array(panelProjectSchema),
  },
  "panel_project.get": {
    ...defineReadDefaults("projects:GetProject"),
    summary: "Read a Project",
    route: "GET /api/v1/projects/{project_id}",
    input: panelProjectParamsSchema,
    output: panelProjectSchema,
  },
  "panel_project.update": {
    ...defineWriteDefaults("projects:UpdateProject"),
    summary: "Rename a Project",
    route: "PATCH /api/v1/projects/{project_id}",
    input: panelProjectParamsSchema.extend({ name: panelProjectNameSchema.optional() }),
    output: panelProjectSchema,
  },
  "panel_project.delete": {
    ...defineWriteDefaults("projects:DeleteProject"),
    summary: "Delete an empty Project, or with `force` one that has contents",
    route: "DELETE /api/v1/projects/{project_id}",
    status: 204,
    input: panelProjectParamsSchema.extend({ force: z.boolean().default(false) }),
    output: noContentSchema,
    destructive: true,
  },

  "actor.create": {
    ...defineWriteDefaults("actors:CreateActor"),
    owner: "edge",
    summary: "Create an actor. A known `external_id` answers 200 with the actor that has it",
    route: "POST /api/v1/actors",
    status: 201,
    input: actorInputSchema.extend(projectIdShape),
    output: panelActorSchema,
  },
  "actor.ensure": {
    ...defineWriteDefaults("actors:CreateActor"),
    summary: "Find an actor by its external id, or create it",
    input: actorInputSchema.extend(projectIdShape),
    output: z.object({ actor: panelActorSchema, created: z.boolean() }),
  },
  "actor.list": {
    ...defineReadDefaults("actors:ListActors"),
    summary: "List the actors",
    route: "GET /api/v1/actors",
    input: z.strictObject({
      ...projectIdShape,
      ...offsetPageInputShape,
      external_id: panelNameSchema.optional(),
      conversation_id: idSchema.optional(),
    }),
    output: createOffsetPageSchema(panelActorSchema),
  },
  "actor.get": {
    ...defineReadDefaults("actors:GetActor"),
    summary: "Read an actor",
    route: "GET /api/v1/actors/{actor_id}",
    input: actorParamsSchema,
    output: panelActorSchema,
  },
  "actor.update": {
    ...defineWriteDefaults("actors:UpdateActor"),
    summary: "Change an actor",
    route: "PATCH /api/v1/actors/{actor_id}",
    input: actorInputSchema.partial().extend(actorParamsSchema.shape),
    output: panelActorSchema,
  },
  "actor.delete": {
    ...defineWriteDefaults("actors:DeleteActor"),
    summary: "Delete an actor that has no messages",
    route: "DELETE /api/v1/actors/{actor_id}",
    status: 204,
    input: actorParamsSchema,
    output: noContentSchema,
    destructive: true,
  },
});

export const panelToolOperations = defineOperations({
  "tool.create": {
    ...defineWriteDefaults("tools:CreateTool"),
    summary: "Make a panel into a tool that agents can call",
    route: "POST /api/v1/tools",
    status: 201,
    input: discussionToolInputSchema.extend(projectIdShape),
    output: discussionToolSchema,
  },
  "tool.list": {
    ...defineReadDefaults("tools:ListTools"),
    summary: "List the tools, newest first",
    route: "GET /api/v1/tools",
    input: z.strictObject(projectIdShape),
    output: z.array(discussionToolSchema),
  },
  "tool.get": {
    ...defineReadDefaults("tools:GetTool"),
    summary: "Read a tool",
    route: "GET /api/v1/tools/{tool_id}",
    input: toolParamsSchema,
    output: discussionToolSchema,
  },
  "tool.update": {
    ...defineWriteDefaults("tools:UpdateTool"),
    summary: "Change a tool",
    route: ["PATCH /api/v1/tools/{tool_id}", "PUT /api/v1/tools/{tool_id}"],
    input: discussionToolInputSchema.partial().extend(toolParamsSchema.shape),
    output: discussionToolSchema,
  },
  "tool.delete": {
    ...defineWriteDefaults("tools:DeleteTool"),
    summary: "Delete a tool",
    route: "DELETE /api/v1/tools/{tool_id}",
    status: 204,
    input: toolParamsSchema,
    output: noContentSchema,
    destructive: true,
  },
  "tool.call": {
    ...defineWriteDefaults("tools:CallTool"),
    owner: "edge",
    summary: "Run a tool's panel, and answer with the outcome alone",
    route: "POST /api/v1/tools/{tool_id}/call",
    input: z.object({ tool_id: idSchema, input: z.object({ topic: panelTopicSchema }) }),
    output: z.object({ outcome: z.string(), run_id: idSchema }),
  },
  "agent.generate": {
    ...defineWriteDefaults("agents:CreateAgentGeneration"),
    owner: "edge",
    summary: "Ask an agent, which may consult its panels. With `stream`, the answer is server-sent events",
    route: "POST /api/v1/agents/{agent_id}/generate",
    input: z.strictObject({
      agent_id: idSchema,
      messages: z
        .array(z.object({ role: z.enum(["system", "user", "assistant"]), content: generationMessageContentSchema }))
        .min(1),
      stream: z.boolean().default(false),
      parent_trace_id: idSchema.nullish(),
      // Accepted for compatibility and ignored: Colloquy assigns trace ids itself, and its tools do not nest.
      trace_id: idSchema.nullish(),
      root_trace_id: idSchema.nullish(),
      max_call_depth: z.int().nullish(),
      tool_context: jsonObjectSchema.nullish(),
      action_id: idSchema.nullish(),
      knowledge_config: jsonObjectSchema.nullish(),
    }),
    output: generationResultSchema,
  },
});
