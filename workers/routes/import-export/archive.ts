import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { exportLimits } from "../../../shared/api/import-export/limits.ts";
import {
  ARCHIVE_FORMAT,
  type ArchiveHeader,
  archiveHeaderSchema,
  archiveLineSchema,
} from "../../../shared/api/import-export/schemas.ts";
import { parseJsonLine, readLines, splitIntoBatches } from "../../../shared/server/files/lines.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatTimestamp, yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { readRequestBytes } from "../../http/arguments.ts";
import { buildDownloadHeaders } from "../../http/downloads.ts";
import type { ArchiveSection } from "../archive-section.ts";
import { itemsArchiveSection } from "../items/archive.ts";
import { panelsArchiveSection } from "../panels/archive.ts";
import { createExportStream, getCurrentUtcDate, iterateRowPages } from "./export-stream.ts";

const createTableSection = (table: string): ArchiveSection => ({
  name: table,
  async *exportRecords({ env, caller }) {
    const workspace = getWorkspaceStub(env, caller.workspaceId);
    for await (const rows of iterateRowPages((after) => workspace.dumpTable({ caller, table, after }))) yield* rows;
  },
  async importRecords({ env, caller }, rows) {
    await getWorkspaceStub(env, caller.workspaceId).loadTable({ caller, table, rows });
  },
});

/** The Workspace's tables come first, because the other objects' records refer to them. */
async function describeArchive({ env, caller }: MemberContext) {
  const { tables, ...workspace } = await getWorkspaceStub(env, caller.workspaceId).describeArchive({ caller });
  return { ...workspace, sections: [...tables.map(createTableSection), panelsArchiveSection, itemsArchiveSection] };
}

const toJsonLine = (value: unknown) => `${JSON.stringify(value)}\n`;

async function* exportArchiveLines(context: MemberContext): AsyncGenerator<string> {
  const { name, members, sections } = await describeArchive(context);
  yield toJsonLine({
    format: ARCHIVE_FORMAT,
    version: 1,
    archive_id: createId("arc"),
    exported_at: formatTimestamp(Date.now()),
    workspace: { id: context.caller.workspaceId, name },
    members,
  } satisfies ArchiveHeader);
  let recordCount = 0;
  for (const section of sections) {
    for await (const record of section.exportRecords(context)) {
      recordCount++;
      yield toJsonLine({ section: section.name, record });
    }
  }
  yield toJsonLine({ records: recordCount });
}

const createInvalidArchiveError = () =>
  createInvalidRequestError("This file is damaged, or is not a Colloquy archive (.jsonl.gz).");

async function* readArchiveLines(archive: Uint8Array) {
  let offset = 0;
  // Uses small slices, because the decompressor expands each input chunk in full.
  const slices = new ReadableStream<Uint8Array>({
    async pull(controller) {
      if (offset % (256 * 1024) === 0) await yieldToEventLoop();
      if (offset < archive.length) controller.enqueue(archive.subarray(offset, offset + 8192));
      else controller.close();
      offset += 8192;
    },
  });
  try {
    yield* readLines(slices.pipeThrough(new DecompressionStream("gzip")), exportLimits.archiveExpandedBytes);
  } catch (error) {
    throw error instanceof RequestError ? error : createInvalidArchiveError();
  }
}

/** Reads the whole archive, so that a truncated one is rejected before anything is written. */
async function verifyArchive(archive: Uint8Array, sections: ArchiveSection[]) {
  const sectionCounts = new Map(sections.map(({ name }) => [name, 0]));
  let header: ArchiveHeader | undefined;
  let [actualCount, declaredCount] = [0, -1];
  for await (const [text, lineNumber] of readArchiveLines(archive)) {
    if (!header) {
      if (!text.includes(ARCHIVE_FORMAT)) throw createInvalidArchiveError();
      header = parseJsonLine(archiveHeaderSchema, text, lineNumber);
      continue;
    }
    const line = parseJsonLine(archiveLineSchema, text, lineNumber);
    if ("records" in line) {
      declaredCount = line.records;
      continue;
    }
    const sectionCount = sectionCounts.get(line.section);
    if (sectionCount === undefined)
      throw createInvalidRequestError(`Line ${lineNumber}: this version of Colloquy does not know its section.`);
    sectionCounts.set(line.section, sectionCount + 1);
    actualCount++;
  }
  if (!header || actualCount !== declaredCount)
    throw createInvalidRequestError("This archive is incomplete. Export it again.");
  return { header, sectionCounts };
}

/**
 * Replaces mapped ids everywhere in `line`, including mentions and links. All other ids are scoped to their Workspace
 * and need no mapping.
 */
const remapIds = (line: string, idMapping: Map<string, string>) =>
  line.replace(/\b[a-z]+_[0-9a-z]{26}\b/g, (id) => idMapping.get(id) ?? id);

export const archiveHandlers = defineEdgeHandlers({
  async "workspace.export"(context) {
    const body = (await createExportStream(exportArchiveLines(context))).pipeThrough(new CompressionStream("gzip"));
    return new Response(body, {
      headers: buildDownloadHeaders(`workspace-${getCurrentUtcDate()}.jsonl.gz`, "application/gzip"),
    });
  },

  async "workspace.import"(context) {
    const { env, caller, request } = context;
    const workspace = getWorkspaceStub(env, caller.workspaceId);
    const archive = await readRequestBytes(request, exportLimits.archiveBytes);
    const { sections } = await describeArchive(context);
    const { header, sectionCounts } = await verifyArchive(archive, sections);
    const memberIds = await workspace.beginArchiveImport({
      caller,
      archiveId: header.archive_id,
      members: header.members,
    });
    const idMapping = new Map([...Object.entries(memberIds), [header.workspace.id, caller.workspaceId]]);
    for await (const batch of splitIntoBatches(
      readArchiveLines(archive),
      ([text]) => text.length,
      exportLimits.archiveBatchRows,
    )) {
      const lines: { section?: string; record?: unknown }[] = batch.map(([text]) =>
        JSON.parse(remapIds(text, idMapping)),
      );
      for (const section of sections) {
        const records = lines.filter((line) => line.section === section.name).map((line) => line.record);
        if (records.length > 0) await section.importRecords(context, records);
      }
    }
    await workspace.endArchiveImport(null);
    return { records: Object.fromEntries(sectionCounts) };
  },
});
