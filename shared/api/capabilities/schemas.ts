import { z } from "zod";
import { itemLimits } from "../items/limits.ts";
import { resourceRefSchema } from "../items/schemas.ts";

export const capabilityPageSchema = z.union([
  z.object({ hasMore: z.literal(true), nextCursor: z.string().min(1) }),
  z.object({ hasMore: z.literal(false) }),
]);
export type CapabilityPage = z.infer<typeof capabilityPageSchema>;

export const toCapabilityPage = (nextCursor: string | null): CapabilityPage =>
  nextCursor === null ? { hasMore: false } : { hasMore: true, nextCursor };

const capabilityLinkSchema = z.object({
  rel: z.enum(["open", "edit", "status", "preview", "download"]),
  href: z
    .string()
    .max(8192)
    .regex(/^\/(?![/\\])[^\t\n\r]*$/, "Expected a root-relative path"),
  title: z.string().optional(),
});

/** Returns the schema of the envelope that every capability responds with. */
export const createCapabilityResultSchema = <Data extends z.ZodType>(dataSchema: Data) =>
  z.object({
    data: dataSchema,
    summary: z.string().optional(),
    refs: z.array(resourceRefSchema).optional(),
    page: capabilityPageSchema.optional(),
    links: z.array(capabilityLinkSchema).optional(),
  });

export const capabilityResultSchema = createCapabilityResultSchema(z.unknown());
export type CapabilityResult = z.infer<typeof capabilityResultSchema>;

const resourceTitleSchema = z.string().min(1).max(500);

/** The only projection of a resource that Colloquy reads. */
export const resourceViewSchema = z.object({
  title: resourceTitleSchema,
  permission: z.enum(["read", "write", "admin"]),
  container: z.object({ ref: resourceRefSchema, title: resourceTitleSchema }).optional(),
  /**
   * The canonical ref, if the resource was requested by an alias: a Task's id for its code, or a series for an
   * occurrence.
   */
  ref: resourceRefSchema.optional(),
  context: z.string().max(200).optional(),
  status: z.string().max(60).optional(),
  done: z.boolean().optional(),
});
export type ResourceView = z.infer<typeof resourceViewSchema>;

export const readerInputSchema = z.strictObject({ id: resourceRefSchema.shape.id });
export const readerDataSchema = z.object({ view: resourceViewSchema });

export const containersInputSchema = z.strictObject({
  query: z.string().max(200).optional(),
  cursor: z.string().max(1000).optional(),
  limit: z.int().min(1).max(100).default(50),
});
export const containersDataSchema = z.object({
  items: z.array(z.object({ ref: resourceRefSchema, title: resourceTitleSchema })).max(100),
  next: z.string().nullable(),
});

/** An item as its app's reader returned it for the current caller and request. */
export const discussionItemSchema = resourceViewSchema
  .pick({ title: true, context: true, status: true, done: true })
  .extend({
    ref: resourceRefSchema,
    container: z.object({ ref: resourceRefSchema, title: resourceTitleSchema }),
    app: z.object({ id: z.string(), name: z.string() }),
    /** The item's URL in its own app. */
    href: z.string().nullable(),
  });
export type DiscussionItem = z.infer<typeof discussionItemSchema>;

export const actionReviewSchema = z.object({
  locale: z.enum(["en", "de"]),
  sentence: z.object({
    action: z.string(),
    running: z.string(),
    done: z.string(),
    confirm: z.string(),
    decline: z.string(),
  }),
  slots: z.object({ item: z.object({ kind: z.literal("object"), title: z.string(), ref: resourceRefSchema }) }),
  content: z.object({
    kind: z.literal("page"),
    title: z.string(),
    body: z.string(),
    format: z.literal("plain"),
    baseRevision: z.int().optional(),
  }),
  reach: z.literal("shared").optional(),
  scope: z.string().optional(),
});
export type ActionReview = z.infer<typeof actionReviewSchema>;

export const appIdSchema = z
  .string()
  .max(80)
  .regex(/^[a-z][a-z0-9-]*$/, "Expected lower-case letters, digits and hyphens");

const capabilityLocalIdSchema = z
  .string()
  .max(100)
  .regex(/^[a-z][a-z0-9._-]*$/, "Expected lower-case letters, digits, dots, hyphens and underscores");

const declarationLabelShape = { title: z.string().min(1).max(200), description: z.string().max(2000).default("") };
const capabilityJsonSchema = z.record(z.string(), z.unknown());

const createDeclarationsSchema = <Value extends z.ZodType>(valueSchema: Value) =>
  z
    .record(capabilityLocalIdSchema, valueSchema)
    .refine(
      (declarationsById) => Object.keys(declarationsById).length <= itemLimits.declarationsPerApp,
      `At most ${itemLimits.declarationsPerApp}`,
    );

const capabilitySchema = z.object({
  ...declarationLabelShape,
  input: capabilityJsonSchema,
  /** Describes the result's `data`. */
  output: capabilityJsonSchema,
  /** Included in each token, so that the app can respond with `SCHEMA_MISMATCH` if the manifest is outdated. */
  schemaHash: z.string().max(200).optional(),
});
export type Capability = z.infer<typeof capabilitySchema>;

export const discussionsRoleSchema = z.object({
  item: capabilityLocalIdSchema,
  containers: capabilityLocalIdSchema,
  activity: capabilityLocalIdSchema.optional(),
});

/** An app's declaration of its types and Queries. Built-in apps use the same format. */
export const appManifestSchema = z.object({
  protocolVersion: z.literal(2),
  appId: appIdSchema,
  name: z.string().min(1).max(100),
  types: createDeclarationsSchema(
    z.object({
      ...declarationLabelShape,
      icon: z.string().max(100).optional(),
      reader: capabilityLocalIdSchema.optional(),
      container: capabilityLocalIdSchema.optional(),
    }),
  ),
  queries: createDeclarationsSchema(capabilitySchema),
  discussions: discussionsRoleSchema.optional(),
});
export type AppManifest = z.infer<typeof appManifestSchema>;

export const catalogEntrySchema = appManifestSchema.extend({
  actions: z.record(capabilityLocalIdSchema, capabilitySchema.extend({ destructive: z.boolean() })),
  policies: z.record(
    capabilityLocalIdSchema,
    z.union([z.object({ silent: z.string() }), z.object({ ask: z.string() })]),
  ),
  resourceTypes: z.array(
    z.object({
      type: z.string(),
      container: z.string().optional(),
      view: z.literal(true).optional(),
      readable: z.literal(true).optional(),
    }),
  ),
});
export type CatalogEntry = z.infer<typeof catalogEntrySchema>;

export const appSummarySchema = z.object({
  app_id: appIdSchema,
  name: z.string(),
  manifest_url: z.string(),
  /** Null if the app offers no discussions. */
  item_type: z.string().nullable(),
  queries: z.array(z.string()),
  /** The reasons why the manifest's `discussions` role was ignored. */
  problems: z.array(z.string()),
});
export type AppSummary = z.infer<typeof appSummarySchema>;
