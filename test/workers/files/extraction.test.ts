import { env } from "cloudflare:workers";
import { decode, encode } from "fast-png";
import { strToU8, Zlib, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { findPart, sendAndWaitForResponse } from "../../support/discuss.ts";
import { buildDocx, buildOfficeFile, buildParagraph, buildPdf, buildPptx, buildXlsx } from "../../support/documents.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { tryUpload, uploadTestFile } from "../../support/uploads.ts";
import { buildToolCallReply, getLastModelRequest, getToolResultTexts } from "../support/scripted-model.ts";

const png = encode({ width: 1, height: 1, data: Uint8Array.of(255, 0, 0, 255) });
const buildFillerLines = (page) =>
  Array.from({ length: 30 }, (_, line) => `Page ${page} line ${line} repeats the usual terms.`);
const buildFileReadReply = (input) => buildToolCallReply("file_read", input);

/** Attaches `files` to a message, and returns the text, images and tool results that the scripted model received. */
async function sendFilesToModel(files, { replies = [], config = { supports_images: true } } = {}) {
  const owner = await createTeam();
  const model = await setUpScriptedModel(owner, [...replies, "Done"], { config });
  const attachmentIds = [];
  for (const [name, bytes] of Object.entries(files)) attachmentIds.push((await uploadTestFile(owner, name, bytes)).id);
  const response = await sendAndWaitForResponse(owner, "What does it say?", { attachment_ids: attachmentIds });
  const request = await getLastModelRequest(model);
  const { content } = request.messages.findLast(({ role }) => role === "user");
  const contentParts = typeof content === "string" ? [{ text: content }] : content;
  return {
    owner,
    model,
    response,
    attachmentIds,
    text: contentParts.map(({ text = "" }) => text).join(""),
    images: contentParts.flatMap(({ image_url: imageUrl }) =>
      imageUrl ? [Buffer.from(imageUrl.url.split(",")[1], "base64")] : [],
    ),
    toolResults: getToolResultTexts(request),
  };
}

describe("the assistant", () => {
  it("reads a Word file's tables and footnotes, with tracked changes accepted", async () => {
    const trackedChangesXml =
      "<w:p><w:del><w:r><w:delText>Monday</w:delText></w:r></w:del><w:ins><w:r><w:t>Friday &#128640;</w:t></w:r></w:ins></w:p>";
    const tableXml = `<w:tbl><w:tr><w:tc>${buildParagraph("Owner")}</w:tc><w:tc>${buildParagraph("R&D")}</w:tc></w:tr></w:tbl>`;
    const { text, response } = await sendFilesToModel({
      "plan.docx": buildDocx(trackedChangesXml + tableXml, buildParagraph("Unless it rains")),
    });
    expect(text).toMatch(/Friday 🚀\nOwner\tR&D\n\[Footnotes]\nUnless it rains/);
    expect(text).not.toMatch(/Monday|only the start/);
    expect(findPart(response, "knowledge_answer").sources).toMatchObject([{ kind: "file", label: "plan.docx" }]);
  });

  it("is told when the provider rejects an image as too large, and still responds", async () => {
    const errorReply = { status: 400, body: { error: { message: "image exceeds 5 MB maximum: 6129904 bytes" } } };
    const { text, images, response } = await sendFilesToModel({ "photo.png": png }, { replies: [errorReply] });
    expect([response.state, images]).toEqual(["final", []]);
    expect(text).toContain("too large for this model");
  });

  it("G14: does not receive a PDF that decompresses beyond the memory limit, and reads the next PDF", async () => {
    const chunks = [];
    const compressor = new Zlib({ level: 1 }, (chunk) => chunks.push(chunk));
    const spaces = new Uint8Array(1 << 20).fill(32);
    for (let remainingCount = 150; remainingCount >= 0; remainingCount--) compressor.push(spaces, remainingCount === 0);
    const { body } = await tryUpload(
      await createTeam(),
      "vast.pdf",
      buildPdf([{ deflatedContent: Buffer.concat(chunks) }]),
    );
    expect(body.error).toMatchObject({ message: expect.stringContaining("memory"), details: { reason: "too_large" } });
    expect((await sendFilesToModel({ "small.pdf": buildPdf([["Still here"]]) })).text).toContain("Still here");
  });

  it("reads slides in presentation order, with their notes", async () => {
    const { text } = await sendFilesToModel({
      "deck.pptx": buildPptx([{ text: "Opening", notes: "Smile" }, { text: "Closing" }]),
    });
    expect(text).toContain("[Slide 1]\nOpening\n[Slide 1, speaker notes]\nSmile\n[Slide 2]\nClosing");
  });

  it.each([false, true])("reads cached values and dates from each sheet (1904 system: %s)", async (date1904) => {
    const costs = [
      ["Item", "", "Total"],
      [new Date("2027-03-04"), "", { formula: "0.1+0.2", value: 0.1 + 0.2 }],
    ];
    const sheets = { Costs: costs, Log: [[new Date("2027-03-04T09:30Z")]] };
    const { text } = await sendFilesToModel({ "costs.xlsx": buildXlsx(sheets, { date1904 }) });
    expect(text).toContain("[Sheet Costs]\nItem\t\tTotal\n2027-03-04\t\t0.3\n[Sheet Log]\n2027-03-04 09:30:00");
  });

  it("reads CSV in UTF-8, UTF-16 and Windows-1252", async () => {
    const csv = "José;Núñez\r\n";
    const { text } = await sendFilesToModel({
      "a.csv": Buffer.from(`\ufeff${csv}`),
      "b.csv": Buffer.from(`\ufeff${csv}`, "utf16le"),
      "c.csv": Buffer.from(`\ufeff${csv}`, "utf16le").swap16(),
      "d.csv": Buffer.from(csv, "latin1"),
      "e.csv": Buffer.from(csv),
    });
    expect(text.match(/^José;Núñez$/gm)).toHaveLength(5);
  });

  it("receives 4,000 characters of a long PDF with a truncation notice, and finds text on page 18", async () => {
    const pages = Array.from({ length: 22 }, (_, index) => buildFillerLines(index + 1));
    pages[17].push("The renewal fee is 4,210 euros.");
    pages[20].push("Unreached appendix");
    const replies = [
      buildFileReadReply({ query: "what is the renewal fee" }),
      buildFileReadReply({ from_passage: 39 }),
    ];
    const { text, toolResults, images } = await sendFilesToModel({ "contract.pdf": buildPdf(pages) }, { replies });
    expect(text.match(/\[Page 1].*(?=\n\[This is only the start)/s)[0]).toHaveLength(4000);
    expect(text).toContain("Only the first 20 of its 22 pages were read.");
    const [searchResult, lastPassagesResult] = toolResults.map((result) => JSON.parse(result));
    expect(searchResult.passages[0]).toMatchObject({ place: "Page 18", text: expect.stringContaining("4,210 euros") });
    expect(lastPassagesResult).toMatchObject({
      next_passage: null,
      passages: [{ place: "Page 20" }, { place: "Page 20" }],
    });
    expect(images).toEqual([]);
  });

  it("shares the 4,000 characters among a message's files", async () => {
    const { text } = await sendFilesToModel({
      "a.txt": "α".repeat(9000),
      "b.txt": "β".repeat(100),
      "c.txt": "γ".repeat(9000),
    });
    const counts = ["α", "β", "γ"].map((letter) => text.split(letter).length - 1);
    expect(counts).toEqual([1949, 100, 1949]);
  });

  it("can read an earlier attachment until it is deleted, and receives the table header with a distant row", async () => {
    const rows = Array.from({ length: 5000 }, (_, row) => `${row},${row === 4321 ? "東京タワー" : "plain"}`);
    const { owner, model, attachmentIds } = await sendFilesToModel({ "sites.csv": `id,site\n${rows.join("\n")}` });
    async function searchAttachedFile() {
      await model.add(buildFileReadReply({ file: attachmentIds[0], query: "東京" }), "Done");
      await sendAndWaitForResponse(owner, "And Tokyo?");
      return (await getLastModelRequest(model)).messages.at(-1).content;
    }
    const [passage] = JSON.parse(await searchAttachedFile()).passages;
    expect(passage).toMatchObject({ table_header: "id,site", text: expect.stringContaining("4321,東京タワー") });
    await owner.requestOk(`DELETE W/discuss/files/${attachmentIds[0]}`);
    expect(await searchAttachedFile()).toContain("not found");
  });

  it("receives an image, and the first four pages of a scanned PDF", async () => {
    const blackImage = { side: 2, pixels: new Uint8Array(4) };
    const { images, text } = await sendFilesToModel({
      "dot.png": png,
      "scan.pdf": buildPdf(Array(5).fill(blackImage)),
    });
    expect(images).toHaveLength(5);
    expect(new Uint8Array(images[0])).toEqual(png);
    const { width, height, data } = decode(images[1]);
    const getRedChannel = (x, y) => data[4 * (y * width + x)];
    expect([height, getRedChannel(5, 5), getRedChannel(width >> 1, height >> 1)]).toEqual([1400, 255, 0]);
    expect(text).toContain("No text was found in it. It is shown as 4 images (pages 1, 2, 3, 4).");
  });

  it("is told when the model does not support images", async () => {
    const { images, text } = await sendFilesToModel({ "dot.png": png }, { config: { supports_images: false } });
    expect(images).toEqual([]);
    expect(text).toContain("You cannot see images");
  });
});

describe("an unreadable file is deleted, and the error states the cause", () => {
  const buildPaddedFile = (prefix, suffix = "") =>
    Buffer.concat([Buffer.from(prefix, "latin1"), Buffer.alloc(600), Buffer.from(suffix, "utf16le")]);
  const compoundFileSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
  const validDocx = buildDocx(buildParagraph("Hello"));

  /** Returns a copy of `zip` whose central directory declares `size` as the uncompressed size of the last entry. */
  function setDeclaredSize(size, zip) {
    const bytes = Buffer.from(zip);
    bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02", undefined, "latin1") + 24);
    return bytes;
  }
  const buildBlankDocx = (byteCount) =>
    buildOfficeFile("word/document.xml", { "word/document.xml": `<d>${" ".repeat(byteCount)}</d>` });

  it.each([
    ["talk.wav", buildPaddedFile("RIFF\0\0\0\0WAVEfmt "), /^Audio cannot/],
    ["demo.pdf", buildPaddedFile("\0\0\0\x18ftypmp42"), /^Video cannot/],
    ["notes.txt", buildPaddedFile("\x7fELF"), /^An executable program/],
    ["locked.pdf", buildPdf([["Secret"]], { locked: true }), /is encrypted/],
    ["locked.docx", buildPaddedFile(compoundFileSignature, "EncryptedPackage"), /is encrypted/],
    ["old.doc", buildPaddedFile(compoundFileSignature), /old format/],
    ["cut.pdf", buildPdf([["Hello"]]).subarray(0, 60), /PDF file is damaged/],
    ["text.pdf", Buffer.from("Not a PDF"), /PDF file is damaged/],
    ["cut.docx", validDocx.subarray(0, validDocx.length - 100), /damaged/],
    ["cut.png", png.subarray(0, png.length - 12), /image file is damaged/],
    ["photos.zip", zipSync({ "a.txt": strToU8("a") }), /ZIP archive cannot/],
    ["huge.docx", setDeclaredSize(2 ** 31, validDocx), /expands to more than 200 MiB/],
    ["understated.docx", setDeclaredSize(10, buildBlankDocx(100_000)), /damaged/],
    ["one-value.docx", buildBlankDocx(5_000_000), /one of its values expands/],
  ])("%s", async (name, bytes, expectedMessage) => {
    const owner = await createTeam();
    const { status, body } = await tryUpload(owner, name, bytes);
    expect([status, body.error]).toMatchObject([
      400,
      { code: "unsupported_file", message: expect.stringMatching(expectedMessage) },
    ]);
    expect((await env.FILES.list({ prefix: `files/${owner.workspaceId}/` })).objects).toEqual([]);
  });
});
