import { strToU8, zipSync } from "fflate";

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const OPEN_XML = "http://schemas.openxmlformats.org";

const escapeXml = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const buildRelationships = (targets) =>
  `<Relationships xmlns="${OPEN_XML}/package/2006/relationships">${targets
    .map(([type, target], index) => `<Relationship Id="rId${index}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

export function buildOfficeFile(mainPartPath, parts) {
  const allParts = { "_rels/.rels": buildRelationships([["officeDocument", mainPartPath]]), ...parts };
  const entries = Object.entries(allParts).map(([path, data]) => [
    path,
    typeof data === "string" ? strToU8(data) : data,
  ]);
  return zipSync(Object.fromEntries(entries), { level: 1 });
}

export const buildParagraph = (text, ns = "w") =>
  `<${ns}:p><${ns}:r><${ns}:t>${escapeXml(text)}</${ns}:t></${ns}:r></${ns}:p>`;

/** `body` is WordprocessingML. */
export function buildDocx(body, footnotes = "") {
  const xmlns = `xmlns:w="${OPEN_XML}/wordprocessingml/2006/main"`;
  return buildOfficeFile("word/document.xml", {
    "word/document.xml": `<w:document ${xmlns}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": buildRelationships([["footnotes", "footnotes.xml"]]),
    "word/footnotes.xml": `<w:footnotes ${xmlns}><w:footnote>${footnotes}</w:footnote></w:footnotes>`,
  });
}

/** Slides are `{text, notes}`. Their files are numbered backwards, as in a deck that was reordered. */
export function buildPptx(slides) {
  const xmlns = `xmlns:p="${OPEN_XML}/presentationml/2006/main" xmlns:a="${OPEN_XML}/drawingml/2006/main"`;
  const getSlideFileName = (index) => `slide${slides.length - index}.xml`;
  const slideIdsXml = slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="rId${index}"/>`).join("");
  const parts = slides.flatMap(({ text, notes = "" }, index) => [
    [`ppt/slides/${getSlideFileName(index)}`, `<p:sld ${xmlns}>${buildParagraph(text, "a")}</p:sld>`],
    [
      `ppt/slides/_rels/${getSlideFileName(index)}.rels`,
      buildRelationships([["notesSlide", `../notes/${getSlideFileName(index)}`]]),
    ],
    [`ppt/notes/${getSlideFileName(index)}`, `<p:notes ${xmlns}>${buildParagraph(notes, "a")}</p:notes>`],
  ]);
  return buildOfficeFile("ppt/presentation.xml", {
    "ppt/presentation.xml": `<p:presentation ${xmlns} xmlns:r="${RELATIONS}"><p:sldIdLst>${slideIdsXml}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": buildRelationships(
      slides.map((_, index) => ["slide", `slides/${getSlideFileName(index)}`]),
    ),
    ...Object.fromEntries(parts),
  });
}

/** `sheets` maps names to rows of up to 26 cells: text, numbers, `Date`s or `{formula, value}`. */
export function buildXlsx(sheets, { date1904 = false } = {}) {
  const strings = new Map();
  const epoch = date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  function buildCell(value, cellReference) {
    if (value === "") return "";
    if (value instanceof Date)
      return `<c r="${cellReference}" s="1"><v>${(value.getTime() - epoch) / 86_400_000}</v></c>`;
    if (typeof value === "number") return `<c r="${cellReference}"><v>${value}</v></c>`;
    if (value.formula) return `<c r="${cellReference}"><f>${value.formula}</f><v>${value.value}</v></c>`;
    if (!strings.has(value)) strings.set(value, strings.size);
    return `<c r="${cellReference}" t="s"><v>${strings.get(value)}</v></c>`;
  }
  const buildRow = (cells, rowIndex) =>
    `<row r="${rowIndex + 1}">${cells.map((value, column) => buildCell(value, String.fromCharCode(65 + column) + (rowIndex + 1))).join("")}</row>`;
  const xmlns = `xmlns="${OPEN_XML}/spreadsheetml/2006/main"`;
  const names = Object.keys(sheets);
  const parts = names.map((name, index) => [
    `xl/worksheets/sheet${index}.xml`,
    `<worksheet ${xmlns}><sheetData>${sheets[name].map(buildRow).join("")}</sheetData></worksheet>`,
  ]);
  const sheetElements = names.map((name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index}"/>`);
  const sharedStringElements = [...strings.keys()].map(
    (text) => `<si><t xml:space="preserve">${escapeXml(text)}</t></si>`,
  );
  return buildOfficeFile("xl/workbook.xml", {
    "xl/workbook.xml": `<workbook ${xmlns} xmlns:r="${RELATIONS}"><workbookPr date1904="${Number(date1904)}"/><sheets>${sheetElements.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": buildRelationships([
      ...names.map((_, index) => ["worksheet", `worksheets/sheet${index}.xml`]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/sharedStrings.xml": `<sst ${xmlns}>${sharedStringElements.join("")}</sst>`,
    "xl/styles.xml": `<styleSheet ${xmlns}><numFmts><numFmt numFmtId="164" formatCode="dd/mm/yyyy"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

/**
 * Each page is a list of lines, or `{side, pixels}` for a scan: a square grayscale image. With `locked`, the file has
 * an encryption dictionary that the empty password does not open.
 */
export function buildPdf(pages, { locked: isEncrypted = false } = {}) {
  const buildStream = (entries, data) => [`<< ${entries} /Length ${data.length} >>\nstream\n`, data, "\nendstream"];
  const objects = [
    ["<< /Type /Catalog /Pages 2 0 R >>"],
    [`<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 3 * index} 0 R`).join(" ")}] >>`],
    ["<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"],
    [`<< /Filter /Standard /V 1 /R 2 /P -4 /O <${"ab".repeat(32)}> /U <${"cd".repeat(32)}> >>`],
    ...pages.flatMap((page, index) => {
      const { side: sidePixels = 1, pixels = new Uint8Array(1) } = page;
      const resources = `<< /Font << /F 3 0 R >> /XObject << /Scan ${7 + 3 * index} 0 R >> >>`;
      const content = page.pixels
        ? "400 0 0 400 100 200 cm /Scan Do"
        : `BT /F 10 Tf 14 TL 40 760 Td ${(page.deflatedContent ? [] : page).map((line) => `(${line}) '`).join(" ")} ET`;
      return [
        [
          `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${resources} /Contents ${6 + 3 * index} 0 R >>`,
        ],
        page.deflatedContent ? buildStream("/Filter /FlateDecode", page.deflatedContent) : buildStream("", content),
        buildStream(
          `/Subtype /Image /Width ${sidePixels} /Height ${sidePixels} /ColorSpace /DeviceGray /BitsPerComponent 8`,
          pixels,
        ),
      ];
    }),
  ];
  const chunks = [Buffer.from("%PDF-1.4\n")];
  const getByteLength = () => chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const offsets = objects.map((segments, index) => {
    const offset = getByteLength();
    chunks.push(...[`${index + 1} 0 obj\n`, ...segments, "\nendobj\n"].map((segment) => Buffer.from(segment)));
    return `${String(offset).padStart(10, "0")} 00000 n \n`;
  });
  const trailer = `<< /Size ${objects.length + 1} /Root 1 0 R ${isEncrypted ? "/Encrypt 4 0 R /ID [<01> <01>]" : ""} >>`;
  const xrefTable = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n${offsets.join("")}`;
  return Buffer.concat([
    ...chunks,
    Buffer.from(`${xrefTable}trailer\n${trailer}\nstartxref\n${getByteLength()}\n%%EOF\n`),
  ]);
}
