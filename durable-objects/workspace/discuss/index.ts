import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import type { Admission } from "../../../shared/api/discuss/rpc.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { createWorkspaceContext, type WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { listAppIds } from "../items/apps.ts";
import { resolveTurnAgent } from "../models/agents.ts";
import { resolveModel } from "../models/resolve.ts";
import { requireCurrentProposal } from "../proposals/store.ts";
import { resolveReferences } from "../search/references.ts";
import { listActiveSpecialistIds } from "../specialists/hires.ts";
import { getDiscussAccess, requireCredits } from "../team/billing.ts";
import { resolvePins } from "./pins.ts";
import { canReadEntity, readReferenceContent } from "./reference-content.ts";

/** Resolves the Agent in `agentIds` and its model, or the default model if `agentIds` is empty. */
function resolveResponder(
  context: WorkspaceContext,
  agentIds: string[],
): Pick<Admission, "model" | "agent" | "agentUnavailableReason"> {
  const [agentId, secondAgentId] = new Set(agentIds);
  if (secondAgentId) throw createInvalidRequestError("Choose one Agent per request.");
  if (!agentId) return { model: resolveModel(context) };
  const resolution = resolveTurnAgent(context, agentId);
  return "unavailableReason" in resolution
    ? { model: null, agentUnavailableReason: resolution.unavailableReason }
    : resolution;
}

const admitTurn: WorkspaceCallHandlers["admitTurn"] = (workspace, request) => {
  const { caller, body, checkPins, proposal, replayedEntities } = request;
  const context = createWorkspaceContext(workspace, caller);
  requireCredits(context);
  if (proposal) requireCurrentProposal(context, proposal);
  const { name, timezone } = context.member;
  const { project, active_entity, selected_entities = [] } = body.context ?? {};
  const references = resolveReferences(context, body.entity_references ?? []);
  const agentIds = references.filter(({ kind }) => kind === "agent").map(({ entity_id }) => entity_id);
  const responder = resolveResponder(context, agentIds);
  const { parts, material } = resolvePins(context, body.parts, checkPins);
  // An Agent is given only the content that its own grant lets it read.
  const readerContext = { ...context, caller: { ...caller, grant: responder.agent?.grant ?? caller.grant } };
  return {
    member: { name, timezone },
    ...responder,
    references,
    context: resolveReferences(context, [active_entity ?? [], selected_entities, project ?? []].flat()),
    parts,
    material: [...readReferenceContent(readerContext, references), ...material],
    hasUnavailableReplayedEntity: replayedEntities.some((ref) => !canReadEntity(readerContext, ref)),
    integrations: { specialistIds: listActiveSpecialistIds(context), appIds: listAppIds(context) },
  };
};

export const discussFeature = defineWorkspaceFeature({
  calls: { admitTurn: disableAutoTransaction(admitTurn) },
  handlers: {
    "discuss.access": (context) => ({ ...getDiscussAccess(context), model_connected: resolveModel(context) !== null }),
  },
});
