import { escapeMarkdown, formatCount } from "../../utilities/text.ts";
import type { PanelRun, PanelTurn } from "./schemas.ts";

export const formatStageName = ({ step, round }: Pick<PanelTurn, "step" | "round">) =>
  ({ deliberation: `Round ${round + 1}`, review: "Blind review", synthesis: "Synthesis" })[step];

/** Returns a warning that explains why the run's outcome is degraded, or null if it is not degraded. */
export function formatRunCaveat({ degraded, outcome_source, turns }: PanelRun): string | null {
  if (!degraded) return null;
  const missingCount = turns.filter((turn) => turn.step !== "synthesis" && turn.state !== "completed").length;
  const truncatedCount = turns.filter((turn) => turn.cut_short).length;
  const caveats = [
    outcome_source === "last_turn" && "The synthesis failed, so this is only the last voice's turn.",
    missingCount > 0 && `${formatCount(missingCount, "turn is", "turns are")} missing.`,
    truncatedCount > 0 && `${formatCount(truncatedCount, "turn was", "turns were")} cut short.`,
  ].filter(Boolean);
  return caveats.join(" ") || "A later synthesis failed, so this is the earlier one.";
}

function formatTurnAsMarkdown({ name, model, text, error }: PanelTurn): string[] {
  const missingTextNotice = error ? `No answer. ${error.message}` : "No answer yet.";
  return [`### ${escapeMarkdown(name)} (${escapeMarkdown(model)})`, text ?? `*${missingTextNotice}*`];
}

export function formatRunAsMarkdown(run: PanelRun): string {
  const caveat = formatRunCaveat(run) ?? run.error?.message;
  const turnsByStage = Map.groupBy(
    run.turns.filter((turn) => turn.step !== "synthesis"),
    formatStageName,
  );
  const rankingLines = run.review?.map(({ name, score }, index) => `${index + 1}. ${escapeMarkdown(name)}: ${score}`);
  const blocks = [
    `# ${escapeMarkdown(run.discussion_name)}`,
    `Started ${run.created_at}. Status: ${run.status}.`,
    "## Topic",
    run.topic,
    "## Outcome",
    caveat && `> ${caveat}`,
    run.outcome,
    ...(rankingLines?.length ? ["## Ranking", rankingLines.join("\n")] : []),
    ...[...turnsByStage].flatMap(([stage, turns]) => [`## ${stage}`, ...turns.flatMap(formatTurnAsMarkdown)]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
