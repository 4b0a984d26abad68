import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema } from "../core/schemas.ts";
import { teamLimits } from "../team/limits.ts";
import { billingPlans, billingSchema, usageRowSchema } from "./schemas.ts";

const billingOperationDefaults = { owner: "workspace", effect: "read", role: "admin" } as const;

export const billingOperations = defineOperations({
  "billing.get": {
    ...billingOperationDefaults,
    summary: "Read the plan and the balance",
    route: "GET W/billing",
    input: emptyInputSchema,
    output: billingSchema,
  },
  "billing.update": {
    ...billingOperationDefaults,
    effect: "write",
    summary: "Set the plan and the balance. A field left out keeps its value",
    route: "PUT W/billing",
    input: z.strictObject({
      plan: z.enum(billingPlans).optional(),
      credits: z.int().min(0).nullable().optional().describe("null is uncapped"),
      restricted: z.boolean().optional().describe("Operator only"),
      self_service: z.boolean().optional().describe("Operator only"),
    }),
    output: billingSchema,
  },
  "usage.list": {
    ...billingOperationDefaults,
    summary: "Read model usage and provider failures by day, newest first. It names no member",
    route: "GET W/usage",
    input: z.strictObject({ days: z.int().min(1).max(teamLimits.usageDays).default(30) }),
    output: z.object({ items: z.array(usageRowSchema) }),
  },
});
