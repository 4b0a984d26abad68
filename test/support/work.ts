/** POSTs to `path` under the Workspace with a new Idempotency-Key, and returns the response. */
export const requestPostWithKey = (member, path, body) =>
  member.request(`POST W/${path}`, body, { key: crypto.randomUUID() });

export const postWithKey = (member, path, body) =>
  member.requestOk(`POST W/${path}`, body, { key: crypto.randomUUID() });

const STATUSES = ["Backlog", "Todo", "In Progress", "Done", "Done"];
const PRIORITIES = ["Low", "Medium", "High", "Urgent"];
const VERBS = ["Fix", "Review", "Migrate", "Document", "Measure", "Remove", "Design"];
const TITLE_SUBJECTS = [
  "the login form",
  "the billing service",
  "search results",
  "the 東京 office page",
  "release notes",
];

/**
 * Imports `count` Tasks numbered from `firstNumber`, with varied statuses, priorities and due dates. Every third is
 * assigned to `member`.
 */
export function importTasks(member, projectId, count, firstNumber = 1) {
  const rows = Array.from({ length: count }, (_, index) => {
    const taskNumber = firstNumber + index;
    const dueDate =
      taskNumber % 2 ? new Date(Date.now() + ((taskNumber % 61) - 30) * 86_400_000).toISOString().slice(0, 10) : "";
    const title = `${VERBS[taskNumber % 7]} ${TITLE_SUBJECTS[(taskNumber % 11) % 5]} part ${taskNumber}`;
    const description = `Customers reported a problem with this in ticket t${taskNumber}. Check the logs before changing anything.`;
    return [
      `OLD-${taskNumber}`,
      title,
      description,
      STATUSES[taskNumber % 5],
      PRIORITIES[taskNumber % 4],
      taskNumber % 3 ? "" : member.email,
      dueDate,
    ].join();
  });
  const csv = ["ID,Title,Description,Status,Priority,Assignee,Due Date", ...rows].join("\n");
  return member.requestOk(`POST W/tasks/import?project_id=${projectId}`, csv);
}
