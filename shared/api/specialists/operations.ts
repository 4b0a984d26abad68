import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema, revisionSchema } from "../core/schemas.ts";
import { specialistLimits } from "./limits.ts";
import { hiredSpecialistSchema, specialistIdSchema, specialistRunSchema, specialistSettingsSchema } from "./schemas.ts";

const specialistAdminDefaults = { owner: "workspace", effect: "write", role: "admin" } as const;
const specialistParamsSchema = z.strictObject({ definition_id: specialistIdSchema });
const specialistRunDefaults = {
  owner: "conversation",
  effect: "write",
  scope: "assign:discuss",
  output: specialistRunSchema,
} as const;
const specialistRunParamsSchema = z.strictObject({ specialist_run_id: idSchema });

export const specialistOperations = defineOperations({
  "specialist.list": {
    owner: "workspace",
    effect: "read",
    summary: "List the built-in specialists, and the terms of those that are hired",
    route: "GET W/specialists",
    input: emptyInputSchema,
    output: z.object({
      items: z.array(
        z.object({
          definition_id: specialistIdSchema,
          name: z.string(),
          job: z.string(),
          hire: hiredSpecialistSchema.nullable(),
        }),
      ),
    }),
  },
  "specialist.hire": {
    ...specialistAdminDefaults,
    summary: "Hire a specialist",
    route: ["POST W/specialists", "POST W/agents"],
    status: 201,
    input: specialistParamsSchema.extend(specialistSettingsSchema.partial().shape),
    output: hiredSpecialistSchema,
  },
  "specialist.update": {
    ...specialistAdminDefaults,
    summary: "Pause a specialist, or change its Projects or instructions",
    route: "PATCH W/specialists/{definition_id}",
    input: specialistParamsSchema.extend({
      ...specialistSettingsSchema.partial().shape,
      expected_revision: revisionSchema.optional(),
    }),
    output: hiredSpecialistSchema,
  },
  "specialist.dismiss": {
    ...specialistAdminDefaults,
    summary: "Dismiss a specialist. Its runs under way post no result",
    route: "DELETE W/specialists/{definition_id}",
    status: 204,
    input: specialistParamsSchema,
    output: noContentSchema,
  },

  "discuss.specialist_run.list": {
    ...specialistRunDefaults,
    effect: "read",
    summary: "List your latest specialist runs",
    route: "GET W/discuss/specialist-runs",
    mcp: "discuss_list_specialist_runs",
    input: z.strictObject({ limit: z.int().min(1).max(50).default(20) }),
    output: z.object({ specialist_runs: z.array(specialistRunSchema) }),
  },
  "discuss.specialist_run.get": {
    ...specialistRunDefaults,
    effect: "read",
    summary: "Read a specialist run",
    route: "GET W/discuss/specialist-runs/{specialist_run_id}",
    mcp: "discuss_get_specialist_run",
    input: specialistRunParamsSchema,
  },
  "discuss.specialist_run.cancel": {
    ...specialistRunDefaults,
    summary: "Stop a specialist run. One that has ended stays as it is",
    route: "POST W/discuss/specialist-runs/{specialist_run_id}/cancel",
    mcp: "discuss_cancel_specialist_run",
    input: specialistRunParamsSchema,
  },
  "discuss.specialist_run.resume": {
    ...specialistRunDefaults,
    summary: "Answer a specialist's question",
    route: "POST W/discuss/specialist-runs/{specialist_run_id}/resume",
    input: specialistRunParamsSchema.extend({
      interruptId: idSchema,
      status: z.literal("resolved"),
      payload: z.strictObject({ answer: z.string().trim().min(1).max(specialistLimits.answerChars) }),
    }),
  },
  "discuss.specialist_run.retry": {
    ...specialistRunDefaults,
    summary: "Repeat the model call whose outcome is unknown, and go on from there",
    route: "POST W/discuss/specialist-runs/{specialist_run_id}/retry",
    input: specialistRunParamsSchema,
  },
});
