import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import { requestApp } from "../../../shared/server/items/app-http.ts";
import { describeApp, parseAppManifest } from "../../../shared/server/items/manifest.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { requireAllowedUrl } from "../../../shared/server/platform/outbound-urls.ts";
import { defineEdgeHandlers } from "../../context.ts";

async function fetchManifest(url: string) {
  try {
    return parseAppManifest((await requestApp(url, { signal: AbortSignal.timeout(itemLimits.sessionMs) })).json);
  } catch (error) {
    throw error instanceof RequestError
      ? createInvalidRequestError(`That manifest cannot be used. ${error.message}`)
      : error;
  }
}

export const appHandlers = defineEdgeHandlers({
  async "app.register"({ env, caller, publicUrl, reply }, { manifest_url }) {
    const url = requireAllowedUrl(manifest_url, caller, "manifest_url").href;
    const { manifest, problems } = await fetchManifest(url);
    const app = { manifest, url, issuer: publicUrl };
    const summary = describeApp(manifest, url, problems);
    const { created: isCreated } = await getWorkspaceStub(env, caller.workspaceId).saveApp({ caller, app, summary });
    if (!isCreated) reply.status = 200;
    return summary;
  },
});
