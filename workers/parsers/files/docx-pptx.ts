import { fileLimits } from "../../../shared/api/files/limits.ts";
import { type OfficeFile, RELATIONSHIP_ID, type XmlVisitor } from "./office.ts";
import type { PassageWriter } from "./passages.ts";

/** Tracked deletions, fallback copies of drawings, tab stops and pronunciation guides. */
const SKIPPED_ELEMENTS = new Set(["del", "moveFrom", "Fallback", "tabs", "tabLst", "rt"]);
const CHARACTER_BY_ELEMENT: Record<string, string> = { tab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" };

/** Word and PowerPoint use the same element names for paragraphs, runs and tables. A table row becomes one line. */
function createParagraphVisitor(writer: PassageWriter): XmlVisitor {
  let line = "";
  let isInText = false;
  let skippedDepth = 0;
  let rowDepth = 0;
  const endLine = () => {
    writer.writeLine(line);
    line = "";
  };
  return {
    open(name) {
      if (skippedDepth > 0 || SKIPPED_ELEMENTS.has(name)) skippedDepth++;
      else if (name === "t" || name === "v") isInText = true;
      else if (name === "tr" || name === "ser") rowDepth++;
      else if (Object.hasOwn(CHARACTER_BY_ELEMENT, name)) line += CHARACTER_BY_ELEMENT[name];
    },
    text(text) {
      if (isInText) line += text;
      if (line.length > 100 * fileLimits.passageChars) endLine();
    },
    close(name) {
      isInText = false;
      if (skippedDepth > 0) skippedDepth--;
      // A chart's series and points are treated as rows and cells.
      else if (name === "tc" || name === "pt") line = `${line.replace(/ $/, "")}\t`;
      else if (name === "tr" || name === "ser") rowDepth--;
      else if (name === "p" && rowDepth > 0) line += " ";
      if (skippedDepth === 0 && rowDepth === 0 && ["p", "tr", "ser"].includes(name)) endLine();
    },
  };
}

const WORD_AUXILIARY_PARTS = {
  footnotes: "Footnotes",
  endnotes: "Endnotes",
  comments: "Comments",
  header: "Page header",
  footer: "Page footer",
  chart: "Chart",
  diagramData: "Diagram",
};

export async function readDocx(file: OfficeFile, mainPartPath: string, writer: PassageWriter): Promise<void> {
  await file.visitPart(mainPartPath, createParagraphVisitor(writer));
  const relationships = await file.readRelationships(mainPartPath);
  for (const [type, location] of Object.entries(WORD_AUXILIARY_PARTS)) {
    writer.startSection(location);
    for (const part of relationships)
      if (part.type === type) await file.visitPart(part.path, createParagraphVisitor(writer));
  }
}

/** A notes page repeats the slide number in a field, which is not part of the notes. */
function skipFieldText(visitor: XmlVisitor): XmlVisitor {
  let isInField = false;
  return {
    open(name, getAttribute) {
      isInField ||= name === "fld";
      visitor.open?.(name, getAttribute);
    },
    text: (text) => (isInField ? undefined : visitor.text?.(text)),
    close(name) {
      isInField &&= name !== "fld";
      visitor.close?.(name);
    },
  };
}

/** Slide order comes from the presentation's slide list, because a moved slide retains its file name. */
export async function readPptx(file: OfficeFile, mainPartPath: string, writer: PassageWriter): Promise<void> {
  const paths = new Map((await file.readRelationships(mainPartPath)).map(({ id, path }) => [id, path]));
  const slidePaths: string[] = [];
  await file.visitPart(mainPartPath, {
    open(name, getAttribute) {
      const path = name === "sldId" && paths.get(getAttribute(RELATIONSHIP_ID) ?? "");
      if (path) slidePaths.push(path);
    },
  });
  for (const [index, slidePath] of slidePaths.entries()) {
    const relationships = await file.readRelationships(slidePath);
    writer.startSection(`Slide ${index + 1}`);
    await file.visitPart(slidePath, createParagraphVisitor(writer));
    for (const { type, path } of relationships) {
      if (type === "chart" || type === "diagramData") await file.visitPart(path, createParagraphVisitor(writer));
    }
    writer.startSection(`Slide ${index + 1}, speaker notes`);
    for (const { type, path } of relationships) {
      if (type === "notesSlide") await file.visitPart(path, skipFieldText(createParagraphVisitor(writer)));
    }
  }
}
