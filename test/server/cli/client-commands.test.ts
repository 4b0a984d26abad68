import { afterAll, beforeAll, expect, test } from "vitest";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import { listMessages } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

const server = {};
beforeAll(async () => Object.assign(server, await startTestServer()));
afterAll(() => server.stop());

async function setUpCli(replies) {
  const member = await createRemoteTeam(server, { sampleData: true });
  const model = await setUpScriptedModel(member, replies);
  const command = createCliRunner(createTempDirectory());
  const env = { COLLOQUY_URL: server.url, COLLOQUY_TOKEN: member.token };
  return { member, model, run: (...args) => command.run(args, env), launch: (...args) => command.launch(args, env) };
}

test("ask streams the answer and strips its control characters", async () => {
  const { model, launch } = await setUpCli([{ chunks: ["One \u001b]0;title\u0007", " two"], holdAfter: 1 }]);
  const { output, exited } = launch("ask", "count", "up");
  await expect.poll(() => output.stdout).toBe("One ]0;title");
  await model.release();
  expect(await exited).toBe(0);
  await expect.poll(() => output.stdout).toBe("One ]0;title two\n");
});

test("ask prints a receipt, leaves an approval open without a TTY, and exits with the cause of a failure", async () => {
  const commentToolCall = { calls: [{ name: "task_comment_create", arguments: { task: "ASG-7", body: "Full text" } }] };
  const { member, run } = await setUpCli([commentToolCall, { status: 401 }]);
  expect(await run("ask", "Move ASG-1 to Done")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Done"),
    stderr: expect.stringMatching(/^Receipt op_/m),
  });
  expect((await run("ask", "tell them")).stderr).toMatch(/Full text\nDecide at http/);
  expect((await member.requestOk("GET W/tasks/ASG-7/comments")).items).toEqual([]);
  expect(await run("ask", "hi")).toMatchObject({ code: 1, stderr: expect.stringContaining("key") });
  expect((await run("ask", "hi", "--token", "sk_wrong")).code).toBe(1);
});

test("Ctrl-C stops the response", async () => {
  const { member, launch } = await setUpCli([{ chunks: ["Hel", "lo"], holdAfter: 1 }]);
  const { child, output, exited } = launch("ask", "hi");
  await expect.poll(() => output.stdout).toBe("Hel");
  child.kill("SIGINT");
  expect(await exited).toBe(1);
  expect((await listMessages(member)).at(-1)).toMatchObject({ state: "cancelled", content: "Hel" });
});

test("a panel is created and run, with its progress on stderr and its JSON on stdout", async () => {
  const { member, model, run } = await setUpCli(["For", "Against", "For again", "Against again", "The verdict"]);
  const participants = JSON.stringify([
    { name: "Advocate", prompt: "Argue for it." },
    { name: "Skeptic", prompt: "Find the flaw." },
  ]);
  const { id: projectId } = await member.requestOk("GET W/projects/ASG");
  const flags = [
    "--project-id",
    projectId,
    "--name",
    "Review",
    "--ai-provider-id",
    model.providerId,
    "--max-rounds",
    "2",
    "--participants",
    participants,
  ];
  const { id } = JSON.parse((await run("create-discussion", ...flags)).stdout);
  const { stdout, stderr, code } = await run(
    "create-discussion-run",
    "--discussion-id",
    id,
    "--topic",
    "Ship on Friday?",
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ status: "completed", outcome: "The verdict" });
  expect(stderr).toMatch(/Round 2, Skeptic: completed[\s\S]*Synthesis: completed/);
});
