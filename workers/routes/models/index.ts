import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import type { ProviderDraft } from "../../../shared/api/models/schemas.ts";
import { listModels } from "../../../shared/server/models/listing.ts";
import { ModelError } from "../../../shared/server/models/types.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { testConnection } from "./connection-test.ts";
import { describeListingError } from "./diagnosis.ts";

const resolveDraftModelConfig = ({ env, caller }: MemberContext, draft: ProviderDraft) =>
  getWorkspaceStub(env, caller.workspaceId).resolveDraftModel({ caller, draft });

export const modelsHandlers = defineEdgeHandlers({
  async "ai_provider.test"(context, draft) {
    const config = await resolveDraftModelConfig(context, draft);
    if (!config.model) throw createInvalidRequestError("default_model: Required");
    return testConnection(context.env, config);
  },
  async "ai_provider.model.list"(context, draft) {
    const config = await resolveDraftModelConfig(context, draft);
    try {
      return { models: await listModels(context.env, config), problem: null };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { models: [], problem: describeListingError(error, config) };
    }
  },
});
