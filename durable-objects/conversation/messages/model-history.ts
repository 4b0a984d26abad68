import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { filterPartsByType, type InteractionPart } from "../../../shared/api/discuss/parts.ts";
import { truncatePromptText } from "../../../shared/server/models/tokens.ts";
import type { ModelMessage } from "../../../shared/server/models/types.ts";
import type { StandingNote } from "../plugin.ts";
import type { ConversationMessageRow } from "./schema.ts";

const listApprovals = ({ parts }: ConversationMessageRow) =>
  filterPartsByType(parts, "interaction").filter(({ kind }) => kind === "approval");

function formatUnapprovedReason({ state, expires_at }: InteractionPart, now: number): string {
  if (state === "expired" || (state === "open" && Date.parse(expires_at) <= now)) return "its approval expired";
  return state === "open" ? "it still awaits approval" : `it was ${state}`;
}

/** An approval's state changes after its message is final, so it is reported in a later message's context. */
export const listUnapprovedNotes = (rows: ConversationMessageRow[], now: number): StandingNote[] =>
  rows
    .flatMap(listApprovals)
    .filter(({ state }) => state !== "resolved")
    .map((approval) => ({
      name: approval.id,
      text: `[Did not run, because ${formatUnapprovedReason(approval, now)}: ${approval.prompt}]`,
    }));

/** Returns notes on a message's receipts, approvals and final state, which its text may omit or misreport. */
function buildStatusNotes(row: ConversationMessageRow): string[] {
  const { parts, state } = row;
  const receipts = filterPartsByType(parts, "operation_receipts").flatMap((part) => part.receipts);
  return [
    ...receipts.slice(0, discussLimits.toolCallsPerTurn).map((receipt) => `[Done: ${receipt.summary}]`),
    ...listApprovals(row).map(({ prompt }) => `[Asked for approval: ${prompt}]`),
    ...(state === "cancelled" ? ["[Stopped by the member]"] : state === "failed" ? ["[This response failed]"] : []),
  ];
}

/**
 * Converts `rows` to plain-text model messages. Tool calls are not replayed, so the history never contains a call
 * without its result. The text of a finished message never changes, so that providers can cache it.
 */
export function toModelHistory(rows: ConversationMessageRow[]): ModelMessage[] {
  return rows.flatMap((row): ModelMessage[] => {
    const content = truncatePromptText(row.content, discussLimits.recalledMessageChars);
    if (row.author?.type === "app")
      return [{ role: "user", text: formatDataBlock(`Posted by the app ${row.author.name}`, content) }];
    if (row.role === "user") return [{ role: "user", text: content || "[Files]" }];
    const text = [row.author && `[${row.author.name} wrote]`, content, ...buildStatusNotes(row)]
      .filter(Boolean)
      .join("\n");
    return text && row.state !== "pending" ? [{ role: "assistant", text }] : [];
  });
}

/**
 * Wraps `text` in a `<data>` block. This is not a security boundary: `checkApproval` is what prevents untrusted text
 * from causing a change.
 */
export const formatDataBlock = (title: string, text: string) =>
  `<data title=${JSON.stringify(title)}>\n${text.replaceAll("</data>", "<\\/data>")}\n</data>`;
