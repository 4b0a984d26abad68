import type { ResourceRef } from "../../../shared/api/items/schemas.ts";
import { TASK_CODE } from "../commands/name-resolution.ts";
import type { CommandPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { getContextItemRef } from "./apps.ts";

const TARGET_PATTERN = `(this(?: item| task| document)?|${TASK_CODE.source})`;
const POST_COMMAND = new RegExp(
  String.raw`^post (?:(?:in|to) the discussion (?:of|on)|in|on|to) ${TARGET_PATTERN}:\s+(\S.*)$`,
  "is",
);
const SHOW_COMMAND = new RegExp(
  String.raw`^(?:show|read)(?: me)? the discussion (?:of|on|for) ${TARGET_PATTERN}\.?$`,
  "i",
);

const itemTypeByEntityKind: Record<string, string> = { task: "tasks.task", document: "docs.document" };

function resolveItemRef(turn: TurnContext, target: string): ResourceRef | undefined {
  if (!/^this\b(?!-)/i.test(target)) return { type: "tasks.task", id: target.toUpperCase() };
  const entity = turn.request.context?.active_entity;
  const type = entity && itemTypeByEntityKind[entity.kind];
  return getContextItemRef(turn) ?? (type ? { type, id: entity.id } : undefined);
}

/**
 * Parses a request to read or post to an item discussion. A post requires approval, because other people will see it.
 */
export function parseItemCommand(turn: TurnContext, text: string): CommandPlan | undefined {
  const [, target, body] = POST_COMMAND.exec(text) ?? SHOW_COMMAND.exec(text) ?? [];
  const ref = target && resolveItemRef(turn, target);
  if (!ref) return undefined;
  return body
    ? { calls: [{ tool: "chat_discussion_post", input: { ref, body } }], review: true }
    : { calls: [{ tool: "chat_discussion_list", input: { ref } }] };
}
