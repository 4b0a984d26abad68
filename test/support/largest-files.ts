import { createCipheriv } from "node:crypto";
import { buildDocx, buildParagraph, buildPdf, buildPptx, buildXlsx } from "./documents.ts";

/** Returns `byteCount` deterministic, incompressible bytes. */
const generateBytes = (byteCount) =>
  createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(byteCount));

const generateWords = (wordCount, wordLength) =>
  generateBytes((wordCount * wordLength * 3) / 4)
    .toString("base64url")
    .match(new RegExp(`.{${wordLength}}`, "g"));

function generateNumberRows(rowCount, columnCount) {
  const values = new Uint16Array(new Uint8Array(generateBytes(rowCount * columnCount * 2)).buffer);
  return Array.from({ length: rowCount }, (_, row) => [...values.subarray(row * columnCount, (row + 1) * columnCount)]);
}

/** Builders for files just under the 10 MiB limit, each with the most expensive realistic content for its format. */
export const largestFileBuilders = {
  "numbers.xlsx": () => buildXlsx({ Data: generateNumberRows(70_000, 20) }),
  "strings.xlsx": () => buildXlsx({ Data: generateWords(380_000, 24).map((text) => [text]) }),
  "prose.docx": () =>
    buildDocx(
      generateWords(308_000, 40)
        .map((text) => buildParagraph(text))
        .join(""),
    ),
  "deck.pptx": () => buildPptx(generateWords(640, 20_000).map((text) => ({ text }))),
  "rows.csv": () =>
    Buffer.from(
      generateWords(230_000, 40)
        .map((text) => `${text},東\n`)
        .join(""),
    ),
  "scan.pdf": () => buildPdf([{ side: 3200, pixels: generateBytes(3200 * 3200) }]),
  "scans.pdf": () => buildPdf(Array(4).fill({ side: 1600, pixels: generateBytes(1600 * 1600) })),
};
