import type { MemberContext } from "../context.ts";

/** One kind of record in a Workspace archive. */
export interface ArchiveSection {
  name: string;
  /** Yields JSON records, each within `exportLimits.lineChars`, without private data, API keys or provider URLs. */
  exportRecords(context: MemberContext): AsyncIterable<unknown>;
  /** Imports one batch of those records, treating them as untrusted input. Idempotent. */
  importRecords(context: MemberContext, records: unknown[]): Promise<void>;
}
