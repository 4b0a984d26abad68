import { type Change, diffLines, diffWordsWithSpace } from "diff";
import { createElement, useMemo } from "react";

/** Above `maxEditLength`, a diff is slow to compute and no easier to read than the two full texts. */
const DIFF_OPTIONS = { maxEditLength: 1000 };
const CONTEXT_CHARS = 160;

function computeChanges(before: string, after: string): Pick<Change, "value" | "added" | "removed">[] {
  const fullReplacement = [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return diffWordsWithSpace(before, after, DIFF_OPTIONS) ?? diffLines(before, after, DIFF_OPTIONS) ?? fullReplacement;
}

/** Replaces the middle of a long unchanged segment with an ellipsis. Changed text is never collapsed. */
const collapseUnchangedText = (text: string) =>
  text.length <= 3 * CONTEXT_CHARS
    ? text
    : `${text.slice(0, CONTEXT_CHARS)}\n⋯\n${text.slice(-CONTEXT_CHARS)}`.toWellFormed();

export function TextDiff({ before, after }: { before: string; after: string }) {
  const segments = useMemo(
    () =>
      computeChanges(before, after).map(({ value, added, removed }) => {
        if (added)
          return createElement(
            "ins",
            { className: "rounded-sm bg-success-soft text-success decoration-success/40" },
            value,
          );
        return removed
          ? createElement("del", { className: "rounded-sm bg-danger-soft text-danger" }, value)
          : collapseUnchangedText(value);
      }),
    [before, after],
  );
  return createElement(
    "p",
    { dir: "auto", className: "wrap-anywhere whitespace-pre-wrap rounded-lg border px-3 py-2 text-[13px]" },
    ...segments,
  );
}
