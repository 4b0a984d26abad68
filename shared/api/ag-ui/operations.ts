import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { idSchema } from "../core/schemas.ts";
import { discussLimits } from "../discuss/limits.ts";

const agUiResumeEntrySchema = z
  .object({
    interruptId: idSchema,
    status: z.enum(["resolved", "cancelled"]),
    payload: z.union([z.object({ answer: z.string() }), z.object({ approved: z.boolean() })]).optional(),
  })
  .refine(({ status, payload }) => status === "cancelled" || payload, "A resolved interrupt needs a payload");

export const agUiOperations = defineOperations({
  "discuss.ag_ui.run": {
    owner: "edge",
    effect: "write",
    scope: "assign:discuss",
    summary: "Run a Discuss turn, or resume one, as an AG-UI agent",
    route: "POST W/discuss/ag-ui",
    responseMediaType: "text/event-stream",
    input: z.object({
      threadId: idSchema,
      runId: idSchema,
      messages: z
        .array(z.looseObject({ id: idSchema, role: z.string(), content: z.unknown().optional() }))
        .describe("Only the last is read, since Discuss keeps the history itself"),
      resume: z.array(agUiResumeEntrySchema).max(discussLimits.toolCallsPerTurn).default([]),
      forwardedProps: z.unknown().optional().describe("Its `discuss` field may hold the other fields of a turn"),
    }),
    output: z.unknown(),
  },
});
