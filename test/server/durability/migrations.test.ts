import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rootDirectory } from "../../../bin/build.ts";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";

test("G15: after a release, a schema change needs a new migration and a released one cannot be edited", async () => {
  const checkoutDirectory = createTempDirectory();
  for (const name of ["migrations", "durable-objects", "shared", "package.json"])
    cpSync(join(rootDirectory, name), join(checkoutDirectory, name), { recursive: true });
  symlinkSync(join(rootDirectory, "node_modules"), join(checkoutDirectory, "node_modules"));
  const { run } = createCliRunner(checkoutDirectory, [process.execPath, join(rootDirectory, "scripts/migrations.ts")]);
  const getMigrationPath = (name) => join(checkoutDirectory, "migrations/discussion-run", name);
  expect((await run(["--release"])).code).toBe(0);

  const schemaPath = join(checkoutDirectory, "durable-objects/discussion-run/schema.ts");
  writeFileSync(
    schemaPath,
    readFileSync(schemaPath, "utf8").replace("  attempts:", '  note: text("note"),\n  attempts:'),
  );
  expect(await run([])).toMatchObject({ code: 1, stderr: expect.stringContaining("must add: column turns.note TEXT") });

  writeFileSync(getMigrationPath("9999_note.sql"), "ALTER TABLE turns ADD note text;");
  appendFileSync(getMigrationPath("0000_initial.sql"), "-- Edited\n");
  expect((await run([])).stderr.match(/^.*migration.*$/gm)).toEqual([
    expect.stringContaining("0000_initial.sql was released"),
    expect.stringContaining("Add 9999_note.sql to the end of the list"),
  ]);

  cpSync(join(rootDirectory, "migrations/discussion-run/0000_initial.sql"), getMigrationPath("0000_initial.sql"));
  appendFileSync(getMigrationPath("index.ts"), 'import note from "./9999_note.sql";\n');
  expect((await run([])).code).toBe(0);
});
