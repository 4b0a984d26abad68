import { env } from "cloudflare:workers";
import { scryptSync } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { createTeam } from "../../support/team.ts";

const D1_QUERIES_PER_INVOCATION = 1000;

/** Counts the D1 queries made during `action`. A batch counts as one query, as on Cloudflare. */
async function countD1Queries(action) {
  const statementPrototype = Object.getPrototypeOf(env.DIRECTORY.prepare("SELECT 1"));
  const spies = ["all", "run", "raw", "first"].map((name) => vi.spyOn(statementPrototype, name));
  spies.push(vi.spyOn(Object.getPrototypeOf(env.DIRECTORY), "batch"));
  onTestFinished(() => vi.restoreAllMocks());
  await action();
  return spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
}

const numbersCte = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1200)";

test("G12: signing out of 1,200 sessions with socket records stays within the per-invocation D1 query limit", async () => {
  const member = await (await createTeam()).invite();
  (await member.session.openSocket("W/realtime")).close();
  const db = env.DIRECTORY;
  const socketRecord = await db
    .prepare("SELECT * FROM socket_records WHERE membership_id = ?")
    .bind(member.membershipId)
    .first();
  const { results: columns } = await db.prepare("SELECT name FROM pragma_table_info('sessions')").all();
  const columnExpressions = columns.map(({ name }) => (["id", "token"].includes(name) ? `${name} || n` : name));
  await db
    .prepare(`${numbersCte} INSERT INTO sessions SELECT ${columnExpressions} FROM sessions, numbers WHERE id = ?`)
    .bind(socketRecord.credential_id)
    .run();
  await db
    .prepare(`${numbersCte} INSERT INTO socket_records SELECT credential_id || n, membership_id, binding, object_name, expires_at
      FROM socket_records, numbers WHERE credential_id = ?`)
    .bind(socketRecord.credential_id)
    .run();

  const queryCount = await countD1Queries(() => member.session.requestOk("DELETE /api/v1/session?everywhere=true"));
  expect(queryCount).toBeGreaterThan(0);
  expect(queryCount).toBeLessThan(D1_QUERIES_PER_INVOCATION / 10);
  const remainingCountQuery = db
    .prepare("SELECT count(*) AS n FROM socket_records WHERE membership_id = ?")
    .bind(member.membershipId);
  expect(await remainingCountQuery.first("n")).toBe(0);
  expect((await member.session.request("GET W")).status).toBe(401);
});

test("G14: a token with the largest allowed restrictions fits a socket's 16 KiB attachment", async () => {
  const owner = await createTeam();
  const projectIds = [];
  while (projectIds.length < 50)
    projectIds.push((await owner.requestOk("POST W/projects", { name: "Project", key: `P${projectIds.length}` })).id);
  const actions = [...Array(49).fill(`${"a".repeat(40)}:${"B".repeat(60)}`), "*"];
  const tokenOptions = { name: "😀".repeat(100), scopes: ["assign:read"], actions };
  const unknownProjectIds = projectIds.map((id) => id.padEnd(200, "東"));
  expect((await owner.request("POST W/tokens", { ...tokenOptions, project_ids: unknownProjectIds })).status).toBe(400);
  const socket = await (await owner.createScopedClient({ ...tokenOptions, project_ids: projectIds })).openSocket(
    "W/realtime",
  );
  await expect.poll(() => socket.frames[0]?.type).toBe("hello");
  socket.close();
});

test("passwords are hashed with scrypt at a cost that Cloudflare allows", async () => {
  const { email, password } = await (await createTeam()).invite();
  const passwordQuery = env.DIRECTORY.prepare(
    "SELECT password FROM logins JOIN users ON users.id = user_id WHERE email = ?",
  );
  const [salt, hash] = (await passwordQuery.bind(email).first("password")).split(":");
  // Cloudflare limits N × r × p to 2^20. These parameters need 32 MiB of the isolate's 128 MB.
  expect(scryptSync(password, salt, 64, { N: 2 ** 14, r: 16, p: 1, maxmem: 2 ** 26 }).toString("hex")).toBe(hash);
});
