import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { countObjectRows } from "./rows.ts";

const getStub = (member) => env.CONVERSATION.getByName(`${member.workspaceId}/${member.membershipId}`);

export const runInConversation = (member, work) => runInDurableObject(getStub(member), work);

export const queryConversation = (member, sql, ...values) =>
  runInConversation(member, (_, { storage }) => storage.sql.exec(sql, ...values).toArray());

/** Aborts the object as a crash or a deploy would. Its storage is preserved. */
export const resetConversation = (member) =>
  runInConversation(member, (_, state) => state.abort("Reset by a test")).catch(() => {});

/** Makes every stored job of `kind` due, and runs the alarm. */
export const runJobsNow = (member, kind) =>
  runInConversation(member, (object, { storage }) => {
    storage.sql.exec("UPDATE jobs SET due_at = 0 WHERE kind = ?", kind);
    return object.alarm();
  });

export async function crashAndRecover(member) {
  await resetConversation(member);
  await runJobsNow(member, "turns.watchdog");
}

/** Counts the rows that the member's conversation reads and writes while `work` runs. */
export const countConversationRows = (member, work) => countObjectRows([getStub(member)], work);

/** Fills an empty conversation with finished turns. */
export const seedMessages = (member, count, contentSql = "'Message ' || n") =>
  queryConversation(
    member,
    `WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
     INSERT INTO messages (sequence, id, revision, role, kind, state, incoming_count, created_at, finalized_at, parts, content)
     SELECT n, 'msg_' || n, 1, iif(n % 2, 'user', 'assistant'), 'message', 'final', n / 2, n, n, '[]', ${contentSql} FROM numbers`,
  );
