import assert from "node:assert/strict";
import { generateMessages, toJsonLines } from "../../test/support/scale/conversation.ts";
import { buildResultTable, withScenarioHarness } from "../support/harness.ts";
import { measureDurationMs } from "../support/measurement.ts";

const MESSAGE_COUNT = 100_000;

const pickExportedFields = ({ role, content, created_at }) => ({ role, content, created_at });

/** Imports 100,000 messages, searches them immediately, and exports them as JSON Lines and Markdown. */
export default () =>
  withScenarioHarness(async (harness) => {
    const owner = await harness.createTeam();
    const messages = generateMessages(MESSAGE_COUNT);
    const jsonLines = toJsonLines(messages);
    const importMs = await measureDurationMs(() => owner.requestOk("POST W/discuss/import", jsonLines));
    const searchMs = await measureDurationMs(() => owner.requestOk("GET W/discuss/messages/search?q=zeppelin"));
    let exportedText = "";
    const exportMs = await measureDurationMs(async () => {
      exportedText = await owner.requestOk("GET W/discuss/export");
    });
    assert.deepEqual(
      exportedText
        .trim()
        .split("\n")
        .map((line) => pickExportedFields(JSON.parse(line))),
      messages,
    );
    const markdownExportMs = await measureDurationMs(() =>
      owner.requestOk("GET W/discuss/export", { format: "markdown" }),
    );
    return buildResultTable("A conversation", {
      "import of 100,000 messages, ms": importMs,
      "the first search after it, ms": searchMs,
      "export as JSON Lines, ms": exportMs,
      "its size, MiB": Buffer.byteLength(exportedText) / 2 ** 20,
      "export as Markdown, ms": markdownExportMs,
    });
  });
