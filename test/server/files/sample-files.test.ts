import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";
import { tryUpload } from "../../support/uploads.ts";

/** A directory of real files with a `manifest.json`; see docs/files.md. */
const sampleDirectory = process.env.COLLOQUY_SAMPLE_FILES;
const manifest = sampleDirectory ? JSON.parse(readFileSync(join(sampleDirectory, "manifest.json"), "utf8")) : [];

describe("real files", async () => {
  if (!sampleDirectory) return it.skip("come from COLLOQUY_SAMPLE_FILES");
  const server = await startTestServer();
  const owner = await createRemoteTeam(server);
  const model = await setUpScriptedModel(owner);
  afterAll(() => server.stop());

  /** Returns the full text of file `id` by paging through the `file_read` tool. */
  async function readAllPassages(id) {
    let text = "";
    for (let from_passage = 1; from_passage;) {
      await model.add({ calls: [{ name: "file_read", arguments: { file: id, from_passage } }] }, "Done");
      await sendAndWaitForResponse(owner, "Read on", { attachment_ids: [id] });
      const result = JSON.parse((await model.getRequests()).at(-1).messages.at(-1).content);
      text += result.passages.map((passage) => `${passage.text}\n`).join("");
      from_passage = result.next_passage;
    }
    return text.replace(/\s+/g, " ");
  }

  it.each(manifest)("$file gives $expect", async ({ file, expect: expectedOutcome, contains: expectedFragments }) => {
    const { status, body } = await tryUpload(owner, file, readFileSync(join(sampleDirectory, file)));
    if (expectedOutcome === "refused-encrypted")
      return expect([status, body.error.details.reason]).toEqual([400, "encrypted"]);
    expect(status, JSON.stringify(body)).toBe(200);
    const text = await readAllPassages(body.id);
    if (expectedOutcome === "no-text") {
      expect(text).toBe("");
      expect(JSON.stringify((await model.getRequests()).at(-1))).toContain("data:image/png;base64,");
    }
    let position = 0;
    for (const expected of expectedFragments) {
      expect(text.slice(position)).toContain(expected);
      position = text.indexOf(expected, position);
    }
  });
});
