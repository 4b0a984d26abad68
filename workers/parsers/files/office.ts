import { posix } from "node:path";
import { type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { decodeXML } from "entities/decode";
import { Parser } from "saxen";
import { fileLimits, MIB } from "../../../shared/api/files/limits.ts";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";
import {
  createDamagedFileError,
  createEncryptedFileError,
  createUnreadableFileError,
  toDamagedFileError,
} from "./errors.ts";
import { createUnsupportedFormatError, type officeMediaTypes } from "./format-detection.ts";

/** Element names have no namespace prefix, so the transitional and strict namespaces are handled identically. */
export interface XmlVisitor {
  open?(name: string, getAttribute: (name: string | RegExp) => string | undefined): void;
  close?(name: string): void;
  text?(text: string): void;
}

export interface OfficeRelationship {
  id: string;
  /** The last segment of the relationship's type URI, such as `slide`. */
  type: string;
  path: string;
}

/** The `r:id` attribute, under any prefix. */
export const RELATIONSHIP_ID = /:id$/;

const BYTES_PER_YIELD = 128 * 1024;
const KIND_BY_DIRECTORY: Record<string, keyof typeof officeMediaTypes> = { word: "docx", ppt: "pptx", xl: "xlsx" };

const getLocalName = (name: string) => name.slice(name.indexOf(":") + 1);

const createTooLargeError = (reason: string) =>
  createUnreadableFileError("too_large", `This file is refused because ${reason}.`);

const createExpansionLimitError = () =>
  createTooLargeError(`it expands to more than ${fileLimits.expandedBytes / MIB} MiB`);

function createXmlParser(visitor: XmlVisitor, onToken: () => void): Parser {
  return new Parser()
    .on("openTag", (name, getAttributes) => {
      onToken();
      visitor.open?.(getLocalName(name), (attributeName) => {
        const attributes = getAttributes();
        const key =
          typeof attributeName === "string"
            ? attributeName
            : Object.keys(attributes).find((key) => attributeName.test(key));
        const value = attributes[key ?? ""];
        return value && decodeXML(value);
      });
    })
    .on("closeTag", (name) => visitor.close?.(getLocalName(name)))
    .on("text", (text) => visitor.text?.(decodeXML(text)))
    .on("cdata", (text) => visitor.text?.(text));
}

/** A DOCX, PPTX or XLSX file. Its parts are streamed, since one can be many times the size of the file. */
export class OfficeFile {
  readonly #entries: Map<string, FileEntry>;
  #unpackedBytes = 0;
  #nextYieldAtBytes = BYTES_PER_YIELD;

  private constructor(entries: Map<string, FileEntry>) {
    this.#entries = entries;
  }

  static async open(
    bytes: Uint8Array,
  ): Promise<{ file: OfficeFile; kind: keyof typeof officeMediaTypes; mainPartPath: string }> {
    try {
      const zip = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false, checkSignature: true });
      const entries = new Map<string, FileEntry>();
      let entryCount = 0;
      let declaredBytes = 0;
      for await (const entry of zip.getEntriesGenerator()) {
        if (entry.encrypted) throw createEncryptedFileError();
        declaredBytes += entry.uncompressedSize;
        if (declaredBytes > fileLimits.expandedBytes) throw createExpansionLimitError();
        if (++entryCount > fileLimits.zipEntries)
          throw createTooLargeError(`it holds more than ${fileLimits.zipEntries} parts`);
        if (!entry.directory) entries.set(entry.filename.toLowerCase(), entry);
      }
      const file = new OfficeFile(entries);
      const declaredPath = (await file.readRelationships("")).find(({ type }) => type === "officeDocument")?.path;
      const defaultPath = ["word/document.xml", "ppt/presentation.xml", "xl/workbook.xml"].find((path) =>
        entries.has(path),
      );
      const path = declaredPath ?? defaultPath ?? "";
      const kind = KIND_BY_DIRECTORY[path.split("/")[0] ?? ""];
      if (!kind) throw createUnsupportedFormatError("A ZIP archive");
      return { file, kind, mainPartPath: path };
    } catch (error) {
      throw toDamagedFileError(error, "Office or ZIP");
    }
  }

  /** Returns the internal relationships of the part at `partPath`. An empty path selects the package itself. */
  async readRelationships(partPath: string): Promise<OfficeRelationship[]> {
    const { dir, base } = posix.parse(partPath);
    const path = posix.join(dir, "_rels", `${base}.rels`);
    const relationships: OfficeRelationship[] = [];
    if (!this.#entries.has(path.toLowerCase())) return relationships;
    await this.visitPart(path, {
      open(name, getAttribute) {
        if (name !== "Relationship" || getAttribute("TargetMode") === "External") return;
        relationships.push({
          id: getAttribute("Id") ?? "",
          type: posix.basename(getAttribute("Type") ?? ""),
          path: posix.resolve("/", dir, getAttribute("Target") ?? "").slice(1),
        });
      },
    });
    return relationships;
  }

  async visitPart(path: string, visitor: XmlVisitor): Promise<void> {
    const entry = this.#entries.get(path.toLowerCase());
    if (!entry) throw createDamagedFileError("Office");
    // Opening a part takes about as long as parsing 16 KiB of XML.
    this.#nextYieldAtBytes -= 16 * 1024;
    let tokenBytes = 0;
    const parser = createXmlParser(visitor, () => {
      tokenBytes = 0;
    });
    const decoder = new TextDecoder();
    const writeChunk = async (chunk: Uint8Array) => {
      // Bytes are counted again while unpacking: a declared size can be false, and a part can be referenced many times.
      this.#unpackedBytes += chunk.length;
      if (this.#unpackedBytes > fileLimits.expandedBytes) throw createExpansionLimitError();
      tokenBytes += chunk.length;
      parser.write(decoder.decode(chunk, { stream: true }));
      if (tokenBytes > fileLimits.xmlTokenBytes) {
        throw createTooLargeError(`one of its values expands to more than ${fileLimits.xmlTokenBytes / MIB} MiB`);
      }
      if (this.#unpackedBytes < this.#nextYieldAtBytes) return;
      this.#nextYieldAtBytes = this.#unpackedBytes + BYTES_PER_YIELD;
      await yieldToEventLoop();
    };
    await entry.getData(new WritableStream({ write: writeChunk }));
    parser.end();
  }
}
