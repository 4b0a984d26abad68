import { and, desc, eq, or, sql } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { DEPLOYMENT_PROVIDER_ID } from "../../../shared/api/models/presets.ts";
import type { Panel } from "../../../shared/api/panels/schemas.ts";
import { type PanelTemplateName, panelTemplateNames, panelTemplates } from "../../../shared/api/panels/templates.ts";
import type { Actor } from "../../actor/actor.ts";
import { buildVisibleProjectCondition } from "../access/projects.ts";
import type { WorkspaceContext } from "../context.ts";
import { resolveModel } from "../models/resolve.ts";
import { applyPanelInput } from "./config.ts";
import { insertDiscussion, requireWritableDiscussion } from "./discussions.ts";
import { type DiscussionRow, discussions } from "./schema.ts";

const MAX_SUGGESTED_NAMES = 20;

/**
 * Builds a panel from `template` with the Workspace's default model. Participant ids are deterministic, so every run
 * uses the same actors.
 */
export function createPanelFromTemplate(workspace: Actor, template: PanelTemplateName): Panel {
  const model = resolveModel(workspace);
  if (!model) throw new RequestError("ai_provider_not_found", "A panel needs a model, and none is connected.");
  const provider = { ai_provider_id: model.providerId ?? DEPLOYMENT_PROVIDER_ID, model: model.model };
  const panel = applyPanelInput(workspace, null, { ...panelTemplates[template], ...provider, tags: { template } });
  return {
    ...panel,
    participants: panel.participants.map((participant, index) => ({ ...participant, id: `dpt_${template}_${index}` })),
  };
}

/**
 * Returns the Project's discussion for `template`, creating it if needed. Published runs of the template belong to it.
 */
export const ensureTemplateDiscussion = (
  workspace: Actor,
  projectId: string,
  template: PanelTemplateName,
): DiscussionRow =>
  workspace.db
    .select()
    .from(discussions)
    .where(and(eq(discussions.projectId, projectId), sql`${discussions.panel} ->> '$.tags.template' = ${template}`))
    .get() ?? insertDiscussion(workspace, projectId, createPanelFromTemplate(workspace, template));

/** Finds a saved discussion by id or name. The error message lists the valid choices so that a model can retry. */
export function resolveDiscussion(context: WorkspaceContext, name: string): DiscussionRow {
  const listDiscussions = (shouldMatchName: boolean) =>
    context.db
      .select({ id: discussions.id, name: discussions.name })
      .from(discussions)
      .where(
        and(
          buildVisibleProjectCondition(context, discussions.projectId),
          shouldMatchName ? or(eq(discussions.id, name), sql`${discussions.name} = ${name} COLLATE NOCASE`) : undefined,
        ),
      )
      .orderBy(desc(discussions.id))
      .limit(MAX_SUGGESTED_NAMES)
      .all();
  const [firstMatch, ...otherMatches] = listDiscussions(true);
  if (firstMatch && otherMatches.length === 0) return requireWritableDiscussion(context, firstMatch.id);
  if (firstMatch) {
    const ids = [firstMatch, ...otherMatches].map(({ id }) => id);
    throw new RequestError(
      "ambiguous_name",
      `Several panels have that name. Give one of their ids: ${ids.join(", ")}.`,
    );
  }
  const availableNames = [...panelTemplateNames, ...listDiscussions(false).map((discussion) => discussion.name)];
  throw new RequestError("not_found", `No panel has that name. These exist: ${availableNames.join(", ")}.`);
}
