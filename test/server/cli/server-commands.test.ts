import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import { listMessages, sendAndWaitForResponse, sendMessage } from "../../support/discuss.ts";
import { createModelScript } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";

test("--help lists the commands, and an invalid setting is reported by name", async () => {
  const colloquy = createCliRunner(createTempDirectory());
  const { stdout, code } = await colloquy.run(["--help"]);
  expect(code).toBe(0);
  for (const name of ["start", "backup", "restore", "recover", "ask", "create-discussion-run"])
    expect(stdout).toContain(name);
  expect(await colloquy.run(["start"], { PORT: "eighty" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("whole number"),
  });
  expect((await colloquy.run(["start"], { PUBLIC_URL: "example.com" })).stderr).toContain("PUBLIC_URL must be a full");
});

test("reports a busy port and a locked data directory, and shuts down cleanly", async () => {
  const colloquy = createCliRunner(createTempDirectory());
  const server = await colloquy.start();
  expect(await colloquy.run(["start", "--port", "0"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The data directory .* is in use/m),
  });
  expect(await colloquy.run(["start", "--port", server.port, "--data", "other"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${server.port} is in use`),
  });
  expect((await colloquy.run(["backup", "file.tgz"])).stderr).toContain("is in use");
  expect(await server.stop()).toBe(0);
  await expect(fetch(`${server.url}/health`)).rejects.toThrow();
});

test("a backup restores into another directory with its work, history and tokens", async () => {
  const directory = createTempDirectory();
  const colloquy = createCliRunner(directory);
  const originalServer = await colloquy.start();
  const member = await createRemoteTeam(originalServer, { sampleData: true });
  await sendAndWaitForResponse(member, "Move ASG-1 to Done");
  const history = await listMessages(member);
  await originalServer.stop();
  expect((await colloquy.run(["backup", "all.tgz"])).code).toBe(0);
  expect(statSync(join(directory, "all.tgz")).mode & 0o077).toBe(0);

  expect((await colloquy.run(["restore", "all.tgz"])).stderr).toContain("already holds data");
  writeFileSync(join(directory, "cut.tgz"), readFileSync(join(directory, "all.tgz")).subarray(0, 2000));
  expect((await colloquy.run(["restore", "cut.tgz", "--data", "copy"])).stderr).toContain("could not be unpacked");
  expect((await colloquy.run(["restore", "all.tgz", "--data", "copy"])).code).toBe(0);

  const restoredServer = await colloquy.start({ COLLOQUY_DATA: "copy", PORT: originalServer.port });
  expect(restoredServer.output.stdout).not.toContain(originalServer.setupToken);
  expect(await listMessages(member)).toEqual(history);
  expect((await member.requestOk("GET W/tasks/ASG-1")).status.label).toBe("Done");

  const { stdout } = await colloquy.run(["recover", "--url", restoredServer.url, "--data", "copy"]);
  const resetBody = { reset_token: /#token=(\S+)/.exec(stdout)[1], password: "a new long password" };
  expect((await member.anonymous.requestOk("POST /api/v1/password-resets/complete", resetBody)).account.operator).toBe(
    true,
  );
});

test.each([
  ["the process group", (server) => server.killAll()],
  ["the server process but not workerd", (server) => server.child.kill("SIGKILL") && server.exited],
])(
  "after kill -9 of %s during a response, the active and queued turns finish with no client connected",
  async (_, killServer) => {
    const model = await createModelScript([{ chunks: ["Hal", "f"], holdAfter: 1 }, "Whole", "Last"]);
    const settings = { MODEL_BASE_URL: model.baseUrl, MODEL_NAME: "scripted" };
    const colloquy = createCliRunner(createTempDirectory());
    const server = await colloquy.start(settings);
    const member = await createRemoteTeam(server, { sampleData: true });
    for (const text of ["first", "Comment on ASG-7: once", "last"]) await sendMessage(member, text);
    await model.waitUntilHeld();
    await killServer(server);

    await colloquy.start({ ...settings, PORT: server.port });
    await expect.poll(async () => (await model.getRequests()).length).toBe(3);
    const getAssistantTexts = async () =>
      (await listMessages(member)).filter(({ role }) => role === "assistant").map(({ content }) => content);
    await expect.poll(getAssistantTexts).toEqual(["Whole", expect.stringContaining("ASG-7"), "Last"]);
    expect((await member.requestOk("GET W/tasks/ASG-7/comments")).items).toMatchObject([{ body: "once" }]);
  },
);
