import { z } from "zod";
import { receiptSchema } from "../core/receipts.ts";
import { idSchema, revisionSchema } from "../core/schemas.ts";

export const workReadDefaults = { owner: "workspace", effect: "read", withinProjects: true } as const;
export const workWriteDefaults = { owner: "workspace", effect: "write", withinProjects: true } as const;
/** Defaults for a write to the member's private data: proposals, drafts, selections and evidence. */
export const privateWorkWriteDefaults = { ...workWriteDefaults, needsKey: true } as const;
/** Exposes an operation as an MCP tool and to the assistant. */
export const toolSurfaces = { mcp: true, assistant: true } as const;

export const taskLocatorSchema = idSchema.describe("A Task's code, such as ASG-12, or its id");
export const projectLocatorSchema = idSchema.describe("A Project's key, name or id");
export const expectedRevisionSchema = revisionSchema
  .optional()
  .describe("Refuse the change unless this is the current revision");
export const privateWorkVersionSchema = revisionSchema.optional().describe("Default: the newest");
export const receiptOnlySchema = z.object({ receipt: receiptSchema });

export const withReceipt = <Shape extends z.ZodRawShape>(outputSchema: z.ZodObject<Shape>) =>
  outputSchema.extend({ receipt: receiptSchema });

export const withOperationReceipt = <Shape extends z.ZodRawShape>(outputSchema: z.ZodObject<Shape>) =>
  outputSchema.extend({ operation_id: idSchema, receipt: receiptSchema });

export const createListSchema = <Item extends z.ZodType>(itemSchema: Item) => z.object({ items: z.array(itemSchema) });
