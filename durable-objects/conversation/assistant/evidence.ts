import { z } from "zod";
import type { EvidenceCollectionPart, EvidenceReferencesPart } from "../../../shared/api/discuss/parts.ts";
import type { CodeEvidenceRecord } from "../../../shared/api/evidence/schemas.ts";
import { escapeMarkdown, formatCount } from "../../../shared/utilities/text.ts";
import { defineTool, type ToolOutcome } from "../tool.ts";
import { formatBlockquote, joinParagraphs } from "./formatting.ts";
import { executeWorkspaceOperation } from "./workspace.ts";

const MAX_QUOTED_PASSAGES = 5;

const evidenceKindLabels = { code: "Code", verified_ci: "Verified CI", reported_test: "Reported tests" };

export const formatEvidenceLine = ({ kind, summary, commit, path, outcome }: CodeEvidenceRecord) =>
  escapeMarkdown(
    `${evidenceKindLabels[kind]}${outcome ? ` (${outcome})` : ""} at ${commit.slice(0, 7)}${path ? `, ${path}` : ""}: ${summary}`,
  );

/**
 * The Workspace has already excluded records of other commits from `references`. A reference grants no access to the
 * code, so each `href` is null.
 */
export function toCodeEvidenceOutcome(references: CodeEvidenceRecord[]): Pick<ToolOutcome, "parts" | "sources"> {
  if (references.length === 0) return {};
  const part: EvidenceReferencesPart = { type: "evidence_references", references: references.slice(0, 20) };
  return {
    parts: [part],
    sources: part.references.map(({ kind, summary, commit, path }) => ({
      kind,
      id: [commit, path, summary].join(" "),
      label: `${evidenceKindLabels[kind]}: ${summary}`,
      href: null,
      evidence: "current",
    })),
  };
}

export const evidenceCollectionCreateTool = defineTool({
  name: "evidence_collection_create",
  label: "Collect evidence",
  description: "Save the passages that bear on a question as the member's private evidence collection, and read them.",
  effect: "delegate",
  input: z.object({ query: z.string().min(2).max(200).describe("A few plain words") }),
  isIndirect: true,
  async run(turn, { key, input }) {
    const { id, version, receipt } = await executeWorkspaceOperation(turn, "evidence_collection.gather", input, key);
    const { items } = await executeWorkspaceOperation(turn, "evidence_collection.hydrate", { id, version });
    const passages = items.flatMap(({ origin, passage }) => (origin && passage ? { origin, text: passage.text } : []));
    const quotes = passages
      .slice(0, MAX_QUOTED_PASSAGES)
      .map(
        ({ origin, text }) =>
          `${origin.kind === "task" ? `${origin.locator} ` : ""}${escapeMarkdown(origin.label)}\n\n${formatBlockquote(text, 400)}`,
      );
    const part: EvidenceCollectionPart = { type: "evidence_collection", id, version };
    return {
      result: {
        coverage: "partial",
        passages: passages.map(({ origin, text }) => ({
          from: `${origin.kind} ${origin.locator}`,
          title: origin.label,
          text,
        })),
      },
      summary: `Saved ${formatCount(passages.length, "passage")}`,
      answer: joinParagraphs(
        `Partial evidence: I saved ${formatCount(passages.length, "passage")} that you can filter and ask about.`,
        ...quotes,
      ),
      count: passages.length,
      entities: passages.map(({ origin }) => origin),
      receipts: [receipt],
      parts: [part],
    };
  },
});
