import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createChatClient } from "../../support/items.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam, workerTransport } from "../../support/team.ts";
import { uploadTestFile } from "../../support/uploads.ts";

async function exportArchive({ workspaceId, token }) {
  const headers = { Authorization: `Bearer ${token}` };
  return (await workerTransport.fetch(`/api/v1/workspaces/${workspaceId}/export`, { headers })).bytes();
}

const readArchiveLines = (archive) => gunzipSync(archive).toString().trim().split("\n");
const listProjects = async (member) => (await member.requestOk("GET W/projects")).items;
const taskRef = { type: "tasks.task", id: "ASG-1" };

/** Joins `owner`'s Workspace with an account that already belongs to another Workspace. */
async function joinWithExistingAccount(owner, { email, name, password }) {
  const { invitation_token: invitationToken } = await owner.requestOk("POST W/invitations", { email, role: "member" });
  const { token } = await owner.anonymous.requestOk("POST /api/v1/invitations/accept", {
    invitation_token: invitationToken,
    name,
    password,
    issue_token: true,
  });
  return owner.withToken(token);
}

describe("a Workspace archive", () => {
  it("copies shared work, panels and item discussions to another Workspace, and excludes private data", async () => {
    const source = await createTeam({ sampleData: true });
    const ana = await source.invite("member", { name: "Ana Silva" });
    const { providerId } = await setUpScriptedModel(source, [{ text: "A verdict", repeat: true }], {
      api_key: "PRIVATE-key",
    });
    const project = await source.requestOk("POST W/projects", { name: "Vault", key: "VLT", visibility: "private" });
    await source.requestOk(`PUT W/projects/VLT/members/${ana.membershipId}`, { role: "contributor" });
    await source.requestOk("POST W/statuses", { label: "Parked", category: "backlog" });
    await source.requestOk("POST W/tasks", {
      project_id: project.id,
      title: "Oil hinges",
      status: "Parked",
      assignee: ana.email,
    });
    await ana.requestOk("POST W/tasks/VLT-1/comments", { body: "Squeaky" });
    await source.requestOk(
      `POST W/tasks/import?project_id=${project.id}`,
      `Key,Title\n${Array.from({ length: 230 }, (_, index) => `OLD-${index},Row`).join("\n")}`,
    );
    await source.requestOk("POST W/tasks/VLT-1/code-references", {
      repository: "acme/app",
      commit: "a".repeat(40),
      summary: "The door",
      path: "door.ts",
    });
    await createChatClient(ana).postMessage(taskRef, "Shall we?");
    const panel = {
      project_id: project.id,
      name: "Review",
      ai_provider_id: providerId,
      participants: [{ name: "Critic" }],
    };
    const discussion = await source.requestOk("POST /api/v1/discussions", panel);
    const run = await source.requestOk(`POST /api/v1/discussions/${discussion.id}/runs`, { topic: "Hinges" });
    await sendAndWaitForResponse(ana, "PRIVATE question", {
      attachment_ids: [(await uploadTestFile(ana, "PRIVATE.txt", "PRIVATE")).id],
    });
    await sendAndWaitForResponse(source, "/remember PRIVATE note");
    await sendAndWaitForResponse(source, "/panel PRIVATE topic");

    const archive = await exportArchive(source);
    expect(readArchiveLines(archive).filter((line) => line.includes("PRIVATE"))).toEqual([]);
    const destination = await createTeam();
    await setUpScriptedModel(destination, [{ text: "Another verdict", repeat: true }]);
    expect((await destination.requestOk("POST W/import", archive)).records).toMatchObject({
      discussions: 1,
      panel_runs: 1,
      item_messages: 1,
    });

    const fetchNormalizedJson = async (member, route) =>
      JSON.stringify(await member.requestOk(route))
        .replaceAll(member.workspaceId, "W")
        .replaceAll(member.membershipId, "me");
    for (const route of [
      "GET W/projects",
      "GET W/statuses",
      "GET W/tasks/ASG-1",
      "GET W/tasks/VLT-231",
      "GET W/documents",
    ]) {
      expect(await fetchNormalizedJson(destination, route)).toBe(await fetchNormalizedJson(source, route));
    }
    expect((await destination.requestOk("GET W/tasks/VLT-1/comments")).items).toMatchObject([
      { body: "Squeaky", author_name: "Ana Silva" },
    ]);
    expect((await destination.requestOk("GET W/search", { q: "squeaky" })).items).toHaveLength(1);
    expect((await destination.requestOk("GET W/tasks/VLT-1/evidence")).references).toMatchObject([{ path: "door.ts" }]);
    expect(await createChatClient(destination).listPreviews(taskRef)).toEqual(["Shall we?"]);
    expect(await destination.requestOk(`GET /api/v1/discussions/runs/${run.id}`)).toMatchObject({
      topic: "Hinges",
      outcome: run.outcome,
    });
    const secondRun = await destination.requestOk(`POST /api/v1/discussions/${discussion.id}/runs`, { topic: "Again" });
    expect(secondRun.outcome).toBe("Another verdict");
    expect((await destination.requestOk("POST W/tasks", { project_id: project.id, title: "Next" })).code).toBe(
      "VLT-232",
    );
    expect(
      await destination.requestOk(`POST W/tasks/import?project_id=${project.id}`, "Key,Title\nOLD-7,Row"),
    ).toMatchObject({
      created: 0,
    });

    expect((await destination.requestOk("GET W/members")).items).toHaveLength(1);
    expect((await destination.requestOk("GET W/tasks/VLT-1")).pending_assignee).toBe(ana.email);
    const rejoinedMember = await joinWithExistingAccount(destination, ana);
    expect(await rejoinedMember.requestOk("GET W/tasks/VLT-1")).toMatchObject({
      assignee: { name: "Ana Silva" },
      status: { label: "Parked" },
    });
  });

  it("is exported by admins, and imported only by an owner into an empty Workspace", async () => {
    const source = await createTeam({ sampleData: true });
    expect((await (await source.invite("member")).request("GET W/export")).status).toBe(403);
    const archive = await exportArchive(await source.invite("admin"));
    expect((await source.request("POST W/import", archive)).status).toBe(409);
    const destination = await createTeam();
    expect((await (await destination.invite("admin")).request("POST W/import", archive)).status).toBe(403);
    await destination.requestOk("POST W/import", archive);
    expect((await destination.request("POST W/import", archive)).status).toBe(409);
  });

  it("is rejected entirely if it is truncated or is not an archive", async () => {
    const archive = await exportArchive(await createTeam({ sampleData: true }));
    const destination = await createTeam();
    for (const [file, expectedMessage] of [
      [archive.subarray(0, archive.length >> 1), "damaged"],
      [gzipSync(readArchiveLines(archive).slice(0, -1).join("\n")), "incomplete"],
      [gzipSync('{"role":"user"}'), "not a Colloquy archive"],
      ["Title\nA Task", "not a Colloquy archive"],
    ]) {
      const { status, body } = await destination.request("POST W/import", file);
      expect([status, body.error.message]).toEqual([400, expect.stringContaining(expectedMessage)]);
    }
    expect(await listProjects(destination)).toEqual([]);
  });

  it("can be imported again after a partially failed import", async () => {
    const source = await createTeam({ sampleData: true });
    const archive = await exportArchive(source);
    const lines = readArchiveLines(archive);
    const corruptedLines = lines.map((line) =>
      line.includes('"section":"documents"') ? line.replace('"kind":"page"', '"kind":7') : line,
    );
    const destination = await createTeam();
    const { body } = await destination.request("POST W/import", gzipSync(corruptedLines.join("\n")));
    expect(body.error.message).toContain("The archive's documents are damaged");
    await destination.requestOk("POST W/import", archive);
    const getTaskCounts = async (member) => (await listProjects(member)).map((project) => project.task_counts);
    expect(await getTaskCounts(destination)).toEqual(await getTaskCounts(source));
  });
});
