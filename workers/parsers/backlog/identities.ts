import type { ImportedLink, ImportedRow } from "../../../shared/api/import-export/schemas.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { isBlankCell } from "./synonyms.ts";

const MAX_KEY_CHARS = 200;

const normalizeKey = (text: string) => text.toLowerCase().replace(/\s+/g, " ");

/** Parses a row's key in the source tracker. GitHub's export has only a URL, which is converted to `repository#12`. */
export function parseSourceKey(cell = ""): string | undefined {
  // A number in scientific notation was rounded by a spreadsheet and is no longer unique.
  if (isBlankCell(cell) || /^\d[.,]\d+E\+\d+$/i.test(cell)) return undefined;
  const issueMatch = /^https?:\/\/[^/]+\/[^/]+\/([^/]+)\/(?:issues|pull)\/(\d+)/.exec(cell);
  return truncateWithEllipsis(
    issueMatch ? `${issueMatch[1]}#${issueMatch[2]}` : cell.replace(/^(\d+)[.,]0+$/, "$1"),
    MAX_KEY_CHARS,
  );
}

/** Any two sheets may both number their rows from 1, so a row number alone cannot identify a Task. */
export const isRowNumber = (key: string) => /^#?\d{1,6}$/.test(key);

/** Assigns each row an identity that is stable across exports, and resolves references between rows. */
export class RowIdentityIndex {
  readonly #rowsByKey = new Map<string, ImportedRow>();
  readonly #rowsByTitle = new Map<string, ImportedRow[]>();

  /** Returns the previously added row that has `key`. */
  findByKey(key: string | undefined): ImportedRow | undefined {
    return key === undefined ? undefined : this.#rowsByKey.get(normalizeKey(key));
  }

  /** A row without a key is identified by its title and the number of previous rows with the same title. */
  add(row: Omit<ImportedRow, "identity">, key: string | undefined): ImportedRow {
    const title = normalizeKey(row.fields.title);
    const sameTitleRows = this.#rowsByTitle.getOrInsert(title, []);
    const identity = row.oldKey
      ? `key ${normalizeKey(row.oldKey)}`
      : `title ${hashSha256(title).slice(0, 32)} ${sameTitleRows.length}`;
    const identifiedRow = { ...row, identity };
    sameTitleRows.push(identifiedRow);
    if (key) this.#rowsByKey.set(normalizeKey(key), identifiedRow);
    return identifiedRow;
  }

  /** `cell` holds a list of keys or titles, and a title may itself contain commas. */
  resolveReferences(cell: string): ImportedLink["other"][] {
    const names = cell.split("\n").flatMap((line) => (this.#findRow(line) ? line : line.split(/[,;]/)));
    return names
      .map((name) => name.trim())
      .filter((name) => !isBlankCell(name))
      .map((name) => ({ name: truncateWithEllipsis(name, MAX_KEY_CHARS), identity: this.#findRow(name)?.identity }));
  }

  #findRow(name: string): ImportedRow | undefined {
    const sameTitleRows = this.#rowsByTitle.get(normalizeKey(name));
    return this.findByKey(parseSourceKey(name)) ?? (sameTitleRows?.length === 1 ? sameTitleRows[0] : undefined);
  }
}
