import { execFile } from "node:child_process";
import { globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { rootDirectory } from "../../bin/build.ts";
import { createCliRunner, createTempDirectory } from "../support/command.ts";
import { createRemoteTeam } from "../support/remote-team.ts";

const execProgram = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, maxBuffer: 1 << 26 });

const PROGRAM = `
import { createClient } from "colloquy/client";
import { useConversation } from "colloquy/react";

const [baseUrl, token, workspaceId] = JSON.parse("ARGUMENTS") as string[];
const task = await createClient({ baseUrl, token, workspaceId }).request("GET W/tasks/{task}", { task: "ASG-1" });
// @ts-expect-error: the response is typed, so an unknown field is an error.
task.nonsense;
console.log(task.status.label, typeof useConversation);
`;

test("the packed package installs and runs in an empty directory, and its client is typed", {
  timeout: 600_000,
}, async () => {
  const [installDirectory, workingDirectory] = [createTempDirectory(), createTempDirectory()];
  await execProgram(rootDirectory, "npm", "pack", "--pack-destination", installDirectory);
  writeFileSync(join(installDirectory, "package.json"), '{"private": true, "type": "module"}');
  await execProgram(
    installDirectory,
    "npm",
    "install",
    "--no-audit",
    "--no-fund",
    `./${globSync("*.tgz", { cwd: installDirectory })[0]}`,
    "react@19",
    "@types/react@19",
  );

  const colloquy = createCliRunner(workingDirectory, [join(installDirectory, "node_modules/.bin/colloquy")]);
  const server = await colloquy.start();
  expect(await (await fetch(`${server.url}/setup`)).text()).toContain("<script");
  const { token, workspaceId } = await createRemoteTeam(server, { sampleData: true });
  const runAskCommand = (text) => colloquy.run(["ask", text, "--url", server.url, "--token", token]);
  expect((await runAskCommand("What should I work on today?")).stdout).toContain("ASG-1");
  expect((await runAskCommand("Move ASG-1 to Done")).stderr).toContain("Receipt");

  writeFileSync(
    join(installDirectory, "program.ts"),
    PROGRAM.replace('"ARGUMENTS"', JSON.stringify(JSON.stringify([server.url, token, workspaceId]))),
  );
  const tscOptions = "--strict --noEmit --skipLibCheck --module nodenext --target esnext".split(" ");
  await execProgram(
    installDirectory,
    process.execPath,
    join(rootDirectory, "node_modules/typescript/bin/tsc"),
    ...tscOptions,
    "program.ts",
  );
  expect((await execProgram(installDirectory, process.execPath, "program.ts")).stdout).toBe("Done function\n");
  expect(await server.stop()).toBe(0);
});
