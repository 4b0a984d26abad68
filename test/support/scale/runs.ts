import { buildIdSql, copyRow } from "./seeding.ts";
import { callMcpTool, openAndCloseSocket } from "./surfaces.ts";

/**
 * Copies the rows of run `runId` until there are `count` runs. The copies have no Durable Object, so they can be listed
 * but not read.
 */
async function duplicateRunRows(harness, { workspaceId }, runId, count) {
  const queryWorkspace = (statement) => harness.sql("WORKSPACE", workspaceId, statement);
  const queryDirectory = (statement) => harness.sql("DIRECTORY", "", statement);
  const columnOverrides = { id: buildIdSql("drn"), run_id: buildIdSql("drn"), position: "n + 1" };
  await copyRow(queryDirectory, "run_index", `run_id = '${runId}'`, count - 1, columnOverrides);
  await copyRow(queryWorkspace, "discussion_runs", "true", count - 1, columnOverrides);
  await copyRow(queryWorkspace, "transcripts", "true", count - 1, { id: buildIdSql("conv") });
  await copyRow(queryWorkspace, "traces", "true", count - 1, { id: buildIdSql("trace"), root_id: "NULL" });
  await copyRow(queryWorkspace, "documents", "true", count - 1, { id: buildIdSql("doc"), path: "path || n" });
  await queryWorkspace(`UPDATE discussions SET run_count = ${count}`);
}

export const runsScenario = {
  unit: "runs",
  sizes: [100, 1000, 10_000],
  async seedData(harness, count) {
    const owner = await harness.createTeam();
    const { id: project_id } = await owner.requestOk("POST /api/v1/projects", { name: "Bench" });
    const ai_provider_id = owner.providerId ?? "aip_default";
    const panel = { project_id, name: "Bench", ai_provider_id, participants: [{}] };
    const { id: discussion_id } = await owner.requestOk("POST /api/v1/discussions", panel);
    const path = `discussions/${discussion_id}/runs`;
    async function runPanel() {
      const finishedRun = await owner.requestOk(`POST /api/v1/${path}`, { topic: "Kafka?" });
      if (finishedRun.status !== "completed" || finishedRun.degraded)
        throw new Error(`Run ${finishedRun.id} has status ${finishedRun.status} and degraded ${finishedRun.degraded}`);
      return finishedRun;
    }
    const { id } = await runPanel();
    await duplicateRunRows(harness, owner, id, count);
    const createGetAction = (target) => () => owner.requestOk(`GET /api/v1/${target}`);
    const actions = {
      "Newest page of runs": createGetAction(path),
      "Oldest page of runs": createGetAction(`${path}?offset=${count - 50}`),
      "One run": createGetAction(`discussions/runs/${id}`),
      Transcripts: createGetAction(`conversations?project_id=${project_id}`),
      "Transcripts of all Projects": createGetAction("conversations"),
      "Outcome Documents": createGetAction(`documents?project_id=${project_id}`),
      Traces: createGetAction(`traces?project_id=${project_id}`),
      Generations: createGetAction(`generations?project_id=${project_id}`),
      "Open a run's socket": () => openAndCloseSocket(owner, `/api/v1/discussions/runs/${id}/socket`),
      "MCP: newest page of runs": () => callMcpTool(owner, "discussion_run_list", { discussion_id }),
      "One more run": runPanel,
    };
    return { actions, objects: [["WORKSPACE", owner.workspaceId]] };
  },
};
