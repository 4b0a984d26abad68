import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import { repeatableBacklogFields } from "../../../shared/api/files/file-types.ts";
import { type BacklogField, backlogFieldSchema, backlogFields } from "../../../shared/api/import-export/schemas.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { matchHeaderField, normalizeTerm } from "./synonyms.ts";

/** Maps a column's index to the field that it holds. */
export type BacklogColumnMapping = Map<number, BacklogField>;

/** If several headers match a field, the most specific one wins, then the leftmost. */
export function detectColumnMapping(header: string[]): BacklogColumnMapping {
  const candidates = header.flatMap((text, index) => {
    const match = text.length < 100 && matchHeaderField(text);
    return match ? [{ ...match, index }] : [];
  });
  const mapping: BacklogColumnMapping = new Map();
  const mappedFields = new Set<BacklogField>();
  for (const { value: field, index } of candidates.sort((a, b) => a.rank - b.rank)) {
    if (!mappedFields.has(field) || repeatableBacklogFields.includes(field)) mapping.set(index, field);
    mappedFields.add(field);
  }
  return mapping;
}

/** Applies `overrides` such as `3:due`, `Summary:title` or `Notes:ignore` to the mapping detected from `header`. */
export function mapColumns(header: string[], overrides: string[]): BacklogColumnMapping {
  const mapping = detectColumnMapping(header);
  for (const override of overrides) {
    const [column, name] = splitMappingOverride(override);
    const headerIndex = header.findIndex((text) => normalizeTerm(text) === normalizeTerm(column));
    const index = /^[1-9]\d*$/.test(column) ? Number(column) - 1 : headerIndex;
    if (index < 0 || index >= header.length)
      throw createInvalidRequestError(`column: the file has no column "${truncateWithEllipsis(column, 60)}".`);
    mapping.delete(index);
    if (name === "ignore") continue;
    const field = backlogFieldSchema.safeParse(name).data;
    if (!field)
      throw createInvalidRequestError(
        `column: expected COLUMN:FIELD, where FIELD is ignore, ${backlogFields.join(", ")}.`,
      );
    if (!repeatableBacklogFields.includes(field))
      for (const [otherIndex, otherField] of mapping) if (otherField === field) mapping.delete(otherIndex);
    mapping.set(index, field);
  }
  return mapping;
}

export function splitMappingOverride(override: string): [string, string] {
  const colonIndex = override.lastIndexOf(":");
  return [override.slice(0, Math.max(colonIndex, 0)), override.slice(colonIndex + 1)];
}

/** Scores how likely `cells` is to be the header row. A row with a title column outscores any row without one. */
export function scoreHeaderRow(cells: string[]): number {
  const fields = new Set(detectColumnMapping(cells).values());
  return fields.size + (fields.has("title") ? backlogFields.length : 0);
}
