import { desc, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { AnswerSource } from "../../../shared/api/discuss/parts.ts";
import { isImageMediaType } from "../../../shared/api/files/file-types.ts";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import type { FileExtraction } from "../../../shared/api/files/schemas.ts";
import { type FilePart, readFileObject, readPassages } from "../../../shared/server/files/storage.ts";
import { calculateFairShare } from "../../../shared/server/models/tokens.ts";
import type { ModelImage } from "../../../shared/server/models/types.ts";
import { formatCount, truncateText } from "../../../shared/utilities/text.ts";
import { definePreparedStatements } from "../../actor/actor.ts";
import type { AssistantPlugin, PromptAddition } from "../plugin.ts";
import { defineTool } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { findFile } from "./records.ts";
import { type ConversationFileRow, conversationFiles } from "./schema.ts";
import { type NumberedPassage, searchPassages } from "./search.ts";

const MAX_RECENT_FILES = 10;

const getRecentFilesStatement = definePreparedStatements((db) =>
  db
    .select({ id: conversationFiles.id, filename: conversationFiles.filename })
    .from(conversationFiles)
    .where(isNotNull(conversationFiles.sentAt))
    .orderBy(desc(conversationFiles.sentAt))
    .limit(sql.placeholder("limit"))
    .prepare(),
);

const listRecentFiles = ({ conversation }: TurnContext) =>
  getRecentFilesStatement(conversation).all({ limit: MAX_RECENT_FILES });

const toFileSource = (
  { conversation }: TurnContext,
  { id, filename, messageId }: ConversationFileRow,
): AnswerSource => ({
  kind: "file",
  id,
  label: filename,
  href: messageId && webPaths.message(conversation.workspaceId, messageId),
});

/** Collects whole passages, starting at `firstPassageNumber`, up to `fileLimits.contextChars` characters. */
async function takePassagesWithinLimit(
  passages: AsyncIterable<NumberedPassage> | NumberedPassage[],
  firstPassageNumber = 1,
) {
  const selectedPassages = [];
  let charCount = 0;
  for await (const [{ location, header, text }, passageNumber] of passages) {
    if (passageNumber < firstPassageNumber) continue;
    charCount += text.length;
    if (charCount > fileLimits.contextChars) break;
    selectedPassages.push({ passage: passageNumber, place: location || undefined, table_header: header, text });
  }
  return selectedPassages;
}

const fileReadTool = defineTool({
  name: "file_read",
  label: "Read file",
  description:
    "Search or page through a file that the member attached. Give `query` to find passages by their words, or " +
    "`from_passage` to read on from there.",
  effect: "read",
  input: z.object({
    file: z.string().max(255).optional().describe("Its id or name. Default: the latest file"),
    query: z.string().trim().max(200).optional(),
    from_passage: z.int().min(1).optional(),
  }),
  async run(turn, { input: { file: requestedFile, query, from_passage } }) {
    const { conversation } = turn;
    const id =
      listRecentFiles(turn).find(({ filename }) => !requestedFile || filename === requestedFile)?.id ??
      requestedFile ??
      "";
    const row = findFile(conversation, id);
    const file = requireFound(row?.sentAt === null ? undefined : row, "That file");
    const passageCount = file.extraction?.passages ?? 0;
    const allPassages = passageCount > 0 ? readPassages(conversation.env, conversation, id) : undefined;
    const searchResult = allPassages && query ? await searchPassages(allPassages, query) : undefined;
    const passages = searchResult
      ? await takePassagesWithinLimit(searchResult.rankedPassages)
      : await takePassagesWithinLimit(allPassages ?? [], from_passage);
    const lastPassageNumber = passages.at(-1)?.passage ?? passageCount;
    const pagination = searchResult
      ? { matching_passages: searchResult.matchCount }
      : { next_passage: lastPassageNumber < passageCount ? lastPassageNumber + 1 : null };
    return {
      result: {
        file: file.filename,
        total_passages: passageCount,
        ...pagination,
        passages,
        notice: file.extraction?.notice,
      },
      summary: `${query ? "Searched" : "Read"} ${file.filename}`,
      count: passages.length,
      sources: passages.length > 0 ? [toFileSource(turn, file)] : [],
    };
  },
});

const formatInitialPassages = ({ initialPassages }: FileExtraction) =>
  initialPassages
    .map(({ location, text }, index) =>
      location && location !== initialPassages[index - 1]?.location ? `[${location}]\n${text}` : text,
    )
    .join("\n");

function listImageParts({ contentType, extraction }: ConversationFileRow): [FilePart, mediaType: string][] {
  if (isImageMediaType(contentType)) return [["original", contentType]];
  return (extraction?.picturePages ?? []).map((page) => [`page-${page}`, "image/png"]);
}

function formatAttachment(
  turn: TurnContext,
  file: ConversationFileRow,
  extraction: FileExtraction,
  maxChars: number,
): string {
  const initialText = formatInitialPassages(extraction);
  const isComplete = initialText.length <= maxChars && extraction.initialPassages.length === extraction.passages;
  const imageCount = listImageParts(file).length;
  const pageNote = extraction.picturePages.length > 0 ? ` (pages ${extraction.picturePages.join(", ")})` : "";
  const continuationHint = turn.model?.supportsTools
    ? "Use file_read to search or page through the rest"
    : "Say so in your answer";
  const notes = [
    !isComplete && `This is only the start of ${formatCount(extraction.chars, "character")}. ${continuationHint}.`,
    extraction.notice,
    extraction.chars === 0 && !isImageMediaType(file.contentType) && "No text was found in it.",
    imageCount > 0 && turn.model?.supportsImages && `It is shown as ${formatCount(imageCount, "image")}${pageNote}.`,
    imageCount > 0 && !turn.model?.supportsImages && extraction.chars === 0 && "You cannot see images, so say so.",
  ].filter(Boolean);
  return [truncateText(initialText, maxChars), notes.length > 0 && `[${notes.join(" ")}]`].filter(Boolean).join("\n");
}

async function loadImages(
  { conversation, model }: TurnContext,
  attachedFiles: ConversationFileRow[],
): Promise<ModelImage[]> {
  if (!model?.supportsImages) return [];
  const pendingImages = attachedFiles.flatMap((file) =>
    listImageParts(file).map(async ([part, mediaType]) => {
      const object = await readFileObject(conversation.env, conversation, file.id, part);
      return { mediaType, base64: Buffer.from(await object.arrayBuffer()).toString("base64") };
    }),
  );
  return Promise.all(pendingImages);
}

async function buildAttachmentPrompt(turn: TurnContext): Promise<PromptAddition | undefined> {
  const ids = turn.request.attachment_ids ?? [];
  const previousFiles = listRecentFiles(turn).filter(({ id }) => !ids.includes(id));
  if (ids.length + previousFiles.length === 0) return undefined;
  const attachedFiles = ids.flatMap((id) => findFile(turn.conversation, id) ?? []);
  const lengths = attachedFiles.map(({ extraction }) => (extraction ? formatInitialPassages(extraction).length : 0));
  const maxChars = calculateFairShare(lengths, fileLimits.contextChars);
  const material = attachedFiles.map((file) => ({
    title: `Attached file ${file.filename} (${file.id})`,
    text: file.extraction ? formatAttachment(turn, file, file.extraction, maxChars) : "",
  }));
  if (attachedFiles.length < ids.length) {
    material.push({
      title: "Attached files",
      text: `${formatCount(ids.length - attachedFiles.length, "file")} deleted since.`,
    });
  }
  if (previousFiles.length > 0 && turn.model?.supportsTools) {
    const text = previousFiles.map(({ id, filename }) => `${filename} (${id})`).join("\n");
    material.push({ title: "Files attached earlier, which file_read can open", text });
  }
  return {
    material,
    images: await loadImages(turn, attachedFiles),
    sources: attachedFiles.map((file) => toFileSource(turn, file)),
  };
}

export const attachmentsPlugin: AssistantPlugin = { tools: [fileReadTool], extendPrompt: buildAttachmentPrompt };
