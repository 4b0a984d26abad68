import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema } from "../core/schemas.ts";

export const evidenceEntityTypeSchema = z.enum(["task", "document", "project", "comment"]);

export const evidenceFieldSchema = z.enum(["title", "description", "content", "name", "body"]);
export type EvidenceField = z.infer<typeof evidenceFieldSchema>;

/** The location of a passage. Its text is never stored, so every read applies the current permissions. */
const evidenceSourceSchema = z.object({
  id: idSchema,
  entity_type: evidenceEntityTypeSchema,
  entity_id: idSchema,
  revision: revisionSchema,
  field: evidenceFieldSchema,
  project_id: idSchema.nullable(),
  /** Offsets in code points. `end` is exclusive. */
  start: z.int(),
  end: z.int(),
  fingerprint: z.string(),
  excluded: z.boolean(),
});
export type EvidenceSource = z.infer<typeof evidenceSourceSchema>;

export const evidenceCollectionSchema = z.object({
  schema: z.literal("colloquy.evidence_collection.v1"),
  id: idSchema,
  version: revisionSchema,
  audience: z.literal("private"),
  coverage: z.literal("partial"),
  sources: z.array(evidenceSourceSchema),
  observed_at: timestampSchema,
  expires_at: timestampSchema,
});
export type EvidenceCollection = z.infer<typeof evidenceCollectionSchema>;

export const evidenceItemSchema = z.object({
  reference: evidenceSourceSchema,
  state: z.enum(["current", "changed", "unavailable", "excluded", "superseded"]),
  /** The entity that contains the passage. Absent if the caller cannot access it. */
  origin: z
    .object({
      kind: z.enum(["task", "document", "project"]),
      entity_id: idSchema,
      label: z.string(),
      locator: z.string(),
    })
    .optional(),
  passage: z
    .object({
      title: z.string(),
      text: z.string(),
      source_updated_at: timestampSchema,
      author_actor_id: idSchema.nullable(),
      evidence_class: z.enum(["canonical", "document", "comment"]),
    })
    .optional(),
});
export type EvidenceItem = z.infer<typeof evidenceItemSchema>;

export const codeEvidenceSchema = z.object({
  kind: z.enum(["code", "verified_ci", "reported_test"]),
  summary: z.string(),
  repository: z.string(),
  commit: z.string(),
  path: z.string().optional(),
  symbol: z.string().optional(),
  line_start: z.int().optional(),
  line_end: z.int().optional(),
  outcome: z.enum(["passed", "failed"]).optional(),
  recorded_at: timestampSchema,
});
export type CodeEvidenceRecord = z.infer<typeof codeEvidenceSchema>;
