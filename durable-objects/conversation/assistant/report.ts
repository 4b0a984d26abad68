import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { EntityReference, EntityReferencesPart } from "../../../shared/api/discuss/parts.ts";
import type { TaskLink } from "../../../shared/api/tasks/schemas.ts";
import { toTaskReference } from "../../../shared/api/work/entity-references.ts";
import { escapeMarkdown, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { formatTaskLabel, MORE_RESULTS_NOTICE } from "./formatting.ts";

const MAX_TITLE_CHARS = 100;

export interface ReportLine {
  /** The line's content, in Markdown. */
  text: string;
  entities: EntityReference[];
}

/** One list in a brief or in a specialist's report. */
export interface ReportSection {
  heading: string;
  lines: ReportLine[];
  more?: boolean;
}

export const formatTitle = (title: string) => escapeMarkdown(truncateWithEllipsis(title, MAX_TITLE_CHARS));

/** Creates a report line that names `task`, followed by the non-empty `remarks`. */
export function createFindingLine(task: TaskLink, ...remarks: (string | false | null)[]): ReportLine {
  const remarkText = remarks.filter(Boolean).join("; ");
  return { text: `${formatTaskLabel(task)}${remarkText && `: ${remarkText}`}`, entities: [toTaskReference(task)] };
}

export const filterNonEmptySections = (...sections: ReportSection[]) =>
  sections.filter((section) => section.lines.length > 0);

/**
 * Renders `sections` within `maxChars`. Each section gets an equal share of the remaining characters, and ends with a
 * notice if lines were omitted.
 */
export function renderSections(sections: ReportSection[], maxChars: number) {
  const entities = new Map<string, EntityReference>();
  let text = "";
  for (const [index, { heading, lines, more: hasMore }] of sections.entries()) {
    const maxSectionEnd =
      text.length + (maxChars - text.length) / (sections.length - index) - MORE_RESULTS_NOTICE.length - 2;
    text += `\n\n**${heading}**\n`;
    let isTruncated = hasMore;
    for (const line of lines) {
      if (text.length + line.text.length + 3 > maxSectionEnd) {
        isTruncated = true;
        break;
      }
      text += `\n- ${line.text}`;
      for (const entity of line.entities) entities.set(entity.entity_id, entity);
    }
    if (isTruncated) text += `\n\n${MORE_RESULTS_NOTICE}`;
  }
  const references = [...entities.values()];
  const referencesPart: EntityReferencesPart = {
    type: "entity_references",
    references: references.slice(0, discussLimits.sourcesPerAnswer),
  };
  return { text: text.trim(), references, referencesPart };
}
