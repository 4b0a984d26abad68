import { PDFiumLibrary, type PDFiumPage } from "@hyzyla/pdfium";
import { encode } from "fast-png";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { createEncryptedFileError, createUnreadableFileError, toDamagedFileError } from "./errors.ts";
import type { PassageWriter } from "./passages.ts";

export interface PdfPageImage {
  page: number;
  png: Uint8Array;
}

const createMemoryLimitError = () =>
  createUnreadableFileError(
    "too_large",
    "This PDF needs too much memory to read. Save it at a lower resolution, or split it.",
  );

/** WebAssembly memory never shrinks, so each file gets a separate instance that can be garbage-collected afterwards. */
async function startPdfium(onMemoryLimit: () => void): Promise<PDFiumLibrary> {
  const { default: module } = await import("@hyzyla/pdfium/pdfium.wasm");
  return PDFiumLibrary.init({
    instantiateWasm(imports, onReady) {
      const env = imports.env as { emscripten_resize_heap(bytes: number): boolean };
      const resizeHeap = env.emscripten_resize_heap;
      env.emscripten_resize_heap = (bytes) => {
        if (bytes >>> 0 <= fileLimits.pdfMemoryBytes) return resizeHeap(bytes);
        onMemoryLimit();
        return false;
      };
      return onReady(new WebAssembly.Instance(module, imports), module);
    },
  });
}

async function renderPage(page: PDFiumPage): Promise<Uint8Array> {
  const { originalWidth, originalHeight } = page.getOriginalSize();
  const scale = fileLimits.pictureSidePixels / Math.max(originalWidth, originalHeight);
  const { width, height, data } = await page.render({ scale, colorSpace: "RGBA", render: "bitmap" });
  await yieldToEventLoop();
  return encode({ width, height, data }, { zlib: { level: 1 } });
}

/** Renders every page of a short PDF. For a longer one, renders only pages without text, such as scanned pages. */
export async function readPdf(bytes: Uint8Array, writer: PassageWriter) {
  let isOutOfMemory = false;
  const library = await startPdfium(() => {
    isOutOfMemory = true;
  });
  try {
    const document = await library.loadDocument(bytes);
    const pageCount = document.getPageCount();
    const pageImages: PdfPageImage[] = [];
    for (let pageNumber = 1; pageNumber <= Math.min(pageCount, fileLimits.pdfTextPages); pageNumber++) {
      await yieldToEventLoop();
      const page = document.getPage(pageNumber - 1);
      // PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
      const text = page.getText().replaceAll("\ufffe", "").replaceAll("\u0002", "");
      const shouldRender = pageCount <= fileLimits.pdfPicturePages || !text.trim();
      if (shouldRender && pageImages.length < fileLimits.pdfPicturePages)
        pageImages.push({ page: pageNumber, png: await renderPage(page) });
      // PDFium may continue after a failed allocation, which would make the page appear blank.
      if (isOutOfMemory) throw createMemoryLimitError();
      page.close();
      writer.startSection(`Page ${pageNumber}`);
      writer.writeLines(text);
    }
    return { pageCount, pictures: pageImages };
  } catch (error) {
    if (isOutOfMemory) throw createMemoryLimitError();
    if (error instanceof Error && /password|security scheme/i.test(error.message)) throw createEncryptedFileError();
    throw toDamagedFileError(error, "PDF");
  }
}
