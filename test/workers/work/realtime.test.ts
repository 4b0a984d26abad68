import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { createTeam } from "../../support/team.ts";
import { postWithKey } from "../../support/work.ts";
import { runWorkspaceSql } from "../support/durable-objects.ts";
import { getInvalidations } from "../support/socket-frames.ts";

const waitForInvalidation = (socket, topic) =>
  expect.poll(() => getInvalidations(socket).map((invalidation) => invalidation.topic)).toContain(topic);

describe("the Workspace socket", () => {
  it("resumes from the baseline of a read, then stays live across hibernation", async () => {
    const owner = await createTeam({ sampleData: true });
    const { headers } = await owner.request("GET W/tasks", {}, { headers: { "X-Assign-Realtime-Baseline": "1" } });
    const position = Number(headers.get("X-Assign-Realtime-Position"));
    const task = await owner.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    const socket = await owner.openSocket(`W/realtime?cursor=${headers.get("X-Assign-Realtime-Cursor")}`);
    await expect.poll(() => socket.frames.map((frame) => frame.type)).toEqual(["hints", "hello"]);
    expect(getInvalidations(socket)).toEqual([{ topic: "tasks", id: task.id, project_id: task.project_id }]);
    expect(socket.frames[1].position).toBeGreaterThan(position);

    await evictDurableObject(env.WORKSPACE.getByName(owner.workspaceId));
    await owner.requestOk("POST W/tasks/ASG-1/comments", { body: "Confidential" });
    await waitForInvalidation(socket, "comments");
    expect(JSON.stringify(socket.frames)).not.toContain("Confidential");
  });

  it("rejects another member's cursor or an altered cursor, and requires a new baseline when too far behind", async () => {
    const owner = await createTeam();
    const member = await owner.invite("member");
    const { cursor } = await owner.requestOk("GET W/realtime/baseline");
    const invalidCursorError = { status: 400, body: { error: { code: "realtime_baseline_invalid" } } };
    await expect(member.openSocket(`W/realtime?cursor=${cursor}`)).rejects.toMatchObject(invalidCursorError);
    await expect(owner.openSocket(`W/realtime?cursor=9${cursor}`)).rejects.toMatchObject(invalidCursorError);
    await runWorkspaceSql(owner, (sql) => void sql.exec("INSERT INTO events VALUES (5000, 'tasks', '{}')"));
    const socket = await owner.openSocket(`W/realtime?cursor=${cursor}`);
    await expect.poll(() => socket.frames.map((frame) => frame.type)).toEqual(["baseline_required", "hello"]);
  });

  it("sends invalidations only for resources that each viewer can access at send time", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const publicProject = await owner.requestOk("POST W/projects", { name: "Open" });
    const { cursor } = await member.requestOk("GET W/realtime/baseline");
    const projectClient = await owner.createScopedClient({ scopes: ["assign:read"], project_ids: [publicProject.id] });
    const sockets = [await member.openSocket("W/realtime"), await projectClient.openSocket("W/realtime")];

    await owner.requestOk("PATCH W/projects/ASG", { visibility: "private" });
    await owner.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    await owner.requestOk("POST W/documents", { title: "Mine", private: true });
    await postWithKey(owner, "change-sets", {
      operations: [{ tool: "task_create", project_id: publicProject.id, title: "Idea" }],
    });
    const { id } = await owner.requestOk("POST W/tasks", { project_id: publicProject.id, title: "Visible" });
    sockets.push(await member.openSocket(`W/realtime?cursor=${cursor}`));
    for (const socket of sockets) {
      await waitForInvalidation(socket, "tasks");
      expect(getInvalidations(socket)).toEqual([
        { topic: "access" },
        { topic: "tasks", id, project_id: publicProject.id },
      ]);
    }
  });

  it("sends no invalidation for a rolled-back change, and closes when the membership ends", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const operations = [
      { tool: "task_complete", task_id: "ASG-1" },
      { tool: "task_complete", task_id: "ASG-2", expected_revision: 9 },
    ];
    const { id, version, digest } = await postWithKey(owner, "change-sets", { operations });
    await owner.requestOk(`POST W/change-sets/${id}/review`, { version, digest, decision: "approve" });
    const socket = await member.openSocket("W/realtime");
    await postWithKey(owner, "change-sets/apply", { id, version, digest });
    await owner.requestOk("POST W/documents", { title: "After" });
    await waitForInvalidation(socket, "documents");
    expect(getInvalidations(socket)).toHaveLength(1);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    expect((await socket.closed).code).toBe(4401);
  });
});
