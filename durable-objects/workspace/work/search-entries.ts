import type { Actor } from "../../actor/actor.ts";
import type { ProjectRow } from "../access/schema.ts";
import { filterTokens, indexEntry } from "../search-index/entries.ts";
import type { DocumentRow } from "./documents/schema.ts";
import type { CommentRow, TaskRow } from "./tasks/schema.ts";

export const indexProject = (workspace: Actor, { id, name, key, description, archivedAt }: ProjectRow) =>
  indexEntry(workspace, {
    type: "project",
    id,
    projectId: id,
    names: [name, key],
    body: description,
    flags: [archivedAt !== null && filterTokens.archived],
  });

export const indexTask = (workspace: Actor, task: TaskRow) =>
  indexEntry(workspace, {
    type: "task",
    id: task.id,
    projectId: task.projectId,
    names: task.externalKey ? [task.title, task.code, task.externalKey] : [task.title, task.code],
    body: [task.description, ...task.labels].join(" "),
    flags: [task.lifecycle === "archived" && filterTokens.archived],
    isHidden: task.lifecycle === "trashed",
  });

export const indexComment = (workspace: Actor, { id, body, deletedAt }: CommentRow, projectId: string) =>
  indexEntry(workspace, { type: "comment", id, projectId, names: [], body, isHidden: deletedAt !== null });

export const indexDocument = (
  workspace: Actor,
  { id, projectId, ownerId, kind, title, content, lifecycle }: DocumentRow,
) =>
  indexEntry(workspace, {
    type: "document",
    id,
    projectId,
    names: [title],
    body: content,
    flags: [
      lifecycle === "archived" && filterTokens.archived,
      kind === "outcome" && filterTokens.outcome,
      ownerId && `${filterTokens.private} ${filterTokens.forScope(ownerId)}`,
    ],
    isHidden: lifecycle === "trashed",
  });
