import type { OperationOutput } from "../../../shared/api/operations.ts";
import { getDeploymentModelConfig } from "../../../shared/server/models/config.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { requireProviderConfig, resolveModel, storedDefaultModel } from "./resolve.ts";

function getDefaultModel(context: WorkspaceContext): OperationOutput<"default_model.get"> {
  const config = resolveModel(context);
  const deploymentConfig = getDeploymentModelConfig(context.env);
  return {
    source: config ? (config.providerId ? "workspace" : "deployment") : "none",
    ai_provider_id: config?.providerId ?? null,
    model: config?.model ?? null,
    deployment: deploymentConfig && { provider: deploymentConfig.provider, model: deploymentConfig.model },
  };
}

export const defaultModelFeature = defineWorkspaceFeature({
  handlers: {
    "default_model.get": getDefaultModel,
    "default_model.set"(context, { ai_provider_id: providerId, model = null }) {
      if (providerId) {
        requireProviderConfig(context, providerId);
        storedDefaultModel.set(context, { providerId, model });
      } else storedDefaultModel.delete(context);
      publishInvalidation(context, "models");
      return getDefaultModel(context);
    },
  },
});
