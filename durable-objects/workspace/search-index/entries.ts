import { eq, sql } from "drizzle-orm";
import { normalizeSearchText, toIndexedText } from "../../../shared/api/core/search-text.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { type SearchEntryType, searchEntries } from "./schema.ts";

/** Filter tokens are terms that no text can produce. They let the FTS index filter by type, Project and exact name. */
const toFilterToken = (text: string) => `§${text.replace(/\W|_/g, "")}`;

export const filterTokens = {
  forType: (type: SearchEntryType) => toFilterToken(type),
  /** Takes a Project id, or the membership id of a private entry's owner. */
  forScope: toFilterToken,
  forName: (name: string) =>
    toFilterToken(hashSha256(normalizeSearchText(name).replace(/\s+/g, " ").trim()).slice(0, 20)),
  archived: toFilterToken("archived"),
  outcome: toFilterToken("outcome"),
  private: toFilterToken("secret"),
};

const getStatements = definePreparedStatements((db) => ({
  add: db.insert(searchEntries).values(createPlaceholders(searchEntries)).returning().prepare(),
  remove: db
    .delete(searchEntries)
    .where(eq(searchEntries.resourceId, sql.placeholder("id")))
    .returning()
    .prepare(),
}));

export function removeFromSearchIndex(workspace: Actor, id: string): void {
  const entry = getStatements(workspace).remove.get({ id });
  if (entry) workspace.sql.exec("DELETE FROM search_index WHERE rowid = ?", entry.position);
}

export function removeProjectFromSearchIndex(workspace: Actor, projectId: string): void {
  const projectRowIdsQuery = "SELECT rowid FROM search_index WHERE search_index MATCH ?";
  workspace.sql.exec(
    `DELETE FROM search_entries WHERE position IN (${projectRowIdsQuery})`,
    filterTokens.forScope(projectId),
  );
  workspace.sql.exec(
    `DELETE FROM search_index WHERE rowid IN (${projectRowIdsQuery})`,
    filterTokens.forScope(projectId),
  );
}

interface SearchEntry {
  type: SearchEntryType;
  id: string;
  projectId: string | null;
  /** The title, followed by any codes and keys. */
  names: string[];
  body: string;
  flags?: (string | false | null)[];
  isHidden?: boolean;
}

export function indexEntry(
  workspace: Actor,
  { type, id, projectId, names, body, flags = [], isHidden }: SearchEntry,
): void {
  removeFromSearchIndex(workspace, id);
  if (isHidden) return;
  const { position } = getStatements(workspace).add.get({ position: null, resourceId: id, type });
  const tokens = [
    filterTokens.forType(type),
    projectId && filterTokens.forScope(projectId),
    ...names.map(filterTokens.forName),
    ...flags,
  ];
  workspace.sql.exec(
    "INSERT INTO search_index (rowid, title, body, marks) VALUES (?, ?, ?, ?)",
    position,
    toIndexedText(names.join(" ")),
    Buffer.from(toIndexedText(body)).toString("utf8", 0, workLimits.indexedBytes),
    tokens.filter(Boolean).join(" "),
  );
}
