import { withScenarioHarness } from "../support/harness.ts";
import { measureDurationMs, measureMedian } from "../support/measurement.ts";

const MODEL_LATENCY_MS = 250;

/** Runs a panel of five participants for three rounds in each mode. */
export default () =>
  withScenarioHarness(async (harness) => {
    harness.model.latencyMs = MODEL_LATENCY_MS;
    const owner = await harness.createTeam();
    const project = await owner.requestOk("POST /api/v1/projects", { name: "Bench" });
    const panel = { project_id: project.id, name: "Bench", ai_provider_id: "aip_default", max_rounds: 3 };
    const rows = [];
    for (const mode of ["sequential", "parallel"]) {
      const { id } = await owner.requestOk("POST /api/v1/discussions", {
        ...panel,
        mode,
        participants: Array(5).fill({}),
      });
      async function runPanel() {
        const { status, degraded } = await owner.requestOk(`POST /api/v1/discussions/${id}/runs`, { topic: "Kafka?" });
        if (status !== "completed" || degraded)
          throw new Error(`Expected a completed, non-degraded run; got status "${status}", degraded ${degraded}`);
      }
      const durationMs = await measureMedian(mode === "parallel" ? 3 : 1, () => measureDurationMs(runPanel));
      rows.push([mode, durationMs, durationMs / MODEL_LATENCY_MS]);
    }
    return [[`5 participants × 3 rounds, ${MODEL_LATENCY_MS} ms model`, "Run, ms", "In model latencies"], ...rows];
  });
