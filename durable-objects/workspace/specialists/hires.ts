import { hasRole } from "../../../shared/api/core/caller.ts";
import {
  createInvalidRequestError,
  RequestError,
  requireFound,
  requireRevision,
} from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import {
  type HiredSpecialist,
  type SpecialistId,
  specialistIdSchema,
} from "../../../shared/api/specialists/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { requireVisibleProject } from "../access/projects.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";

const storedHires = defineStoredValue<HiredSpecialist[]>("specialists");

export const listHires = (workspace: WorkspaceActor) => storedHires.get(workspace) ?? [];

const findHire = (workspace: WorkspaceActor, id: SpecialistId) =>
  listHires(workspace).find((hire) => hire.definition_id === id);

function replaceHire(context: WorkspaceContext, id: SpecialistId, ...replacements: HiredSpecialist[]): void {
  storedHires.set(context, [...listHires(context).filter((hire) => hire.definition_id !== id), ...replacements]);
  publishInvalidation(context, "specialists");
}

function saveHire(
  context: WorkspaceContext,
  hire: HiredSpecialist,
  newProjectIds: string[] | undefined,
): HiredSpecialist {
  const projectIds = newProjectIds?.map((id) => requireVisibleProject(context, id).id) ?? hire.project_ids;
  const isProjectScoped = hire.scope_kind === "projects";
  if (isProjectScoped && projectIds.length === 0)
    throw createInvalidRequestError("project_ids: Name at least one Project");
  if (!isProjectScoped && newProjectIds?.length)
    throw createInvalidRequestError("project_ids: Needs the scope_kind projects");
  if (hire.enabled_trigger_types.some((type) => type !== specialistProfiles[hire.definition_id].trigger?.type)) {
    throw createInvalidRequestError(`enabled_trigger_types: The ${hire.name} has no such trigger`);
  }
  const savedHire = { ...hire, project_ids: isProjectScoped ? [...new Set(projectIds)] : [] };
  replaceHire(context, hire.definition_id, savedHire);
  return savedHire;
}

/** Hides `project_ids` from non-admins, who may not have access to all of those Projects. */
function redactHire(context: WorkspaceContext, hire: HiredSpecialist): HiredSpecialist {
  return hasRole(context.member.role, "admin") ? hire : { ...hire, project_ids: [] };
}

export const specialistHiresFeature = defineWorkspaceFeature({
  handlers: {
    "specialist.list": (context) => ({
      items: specialistIdSchema.options.map((definition_id) => {
        const { name, job } = specialistProfiles[definition_id];
        const hire = findHire(context, definition_id);
        return { definition_id, name, job, hire: hire ? redactHire(context, hire) : null };
      }),
    }),

    "specialist.hire"(context, settings) {
      const { name } = specialistProfiles[settings.definition_id];
      if (findHire(context, settings.definition_id))
        throw new RequestError("conflict", `The ${name} is already hired.`);
      const now = context.now();
      const defaults = { status: "active", scope_kind: "workspace", additional_instructions: "" } as const;
      const hire = {
        id: createId("agent", now),
        name,
        ...defaults,
        project_ids: [],
        enabled_trigger_types: [],
        ...settings,
        revision: 1,
        created_at: formatTimestamp(now),
      };
      return saveHire(context, hire, settings.project_ids);
    },

    "specialist.update"(context, { expected_revision, ...settings }) {
      const hire = requireFound(findHire(context, settings.definition_id), "The hired specialist");
      requireRevision("The specialist", hire.revision, expected_revision);
      return saveHire(context, { ...hire, ...settings, revision: hire.revision + 1 }, settings.project_ids);
    },

    "specialist.dismiss"(context, { definition_id }) {
      requireFound(findHire(context, definition_id), "The hired specialist");
      replaceHire(context, definition_id);
      return null;
    },
  },

  calls: {
    requireActiveSpecialist(workspace, { definitionId }) {
      const hire = findHire(workspace, definitionId);
      if (hire?.status === "active") return hire;
      const advice = hire ? "is paused. An admin can resume it" : "is not hired. An admin can hire it";
      throw new RequestError(
        "agent_unavailable",
        `The ${specialistProfiles[definitionId].name} ${advice} in Settings → Specialists.`,
      );
    },

    invalidateSpecialistRun(workspace, { membershipId, id }) {
      publishInvalidation(workspace, "agent_runs", { id, membershipId });
      return null;
    },
  },
});

export const listActiveSpecialistIds = (context: WorkspaceContext) =>
  listHires(context).flatMap((hire) => (hire.status === "active" ? [hire.definition_id] : []));
