import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { OIDC_PROVIDER, unlinkOidc } from "../../auth/account.ts";
import { readInvitationByToken } from "../../auth/invitations.ts";
import { requireSameOrigin } from "../../auth/origins.ts";
import { defineEdgeHandlers, type RequestContext } from "../../context.ts";
import { buildSessionView } from "./accounts.ts";

async function loadOidcAuth(context: RequestContext) {
  if (!context.env.OIDC_ISSUER) throw new RequestError("not_found", "This server has no OIDC_ISSUER set.");
  const [{ createAuth }, { buildOidcOptions }] = await Promise.all([
    import("../../auth/better-auth.ts"),
    import("../../auth/oidc.ts"),
  ]);
  return createAuth(context, buildOidcOptions(context));
}

function resolveSameOriginUrl({ publicUrl }: RequestContext, path: string): string {
  const url = URL.parse(path, publicUrl);
  if (url?.origin !== publicUrl) throw createInvalidRequestError("next must be a path on this server.");
  return url.href;
}

/** Forwards the cookie that binds the flow to this browser. */
async function extractRedirect({ reply }: RequestContext, response: Response): Promise<{ url: string }> {
  if (!response.ok) throw new RequestError("unavailable", "The sign-in provider did not answer. Check OIDC_ISSUER.");
  for (const cookie of response.headers.getSetCookie()) reply.headers.append("Set-Cookie", cookie);
  const { url } = await response.json<{ url: string }>();
  return { url };
}

export const oidcHandlers = defineEdgeHandlers({
  async "oidc.start"(context, { next, invitation_token: invitationToken }) {
    requireSameOrigin(context);
    const callbackURL = resolveSameOriginUrl(context, next);
    const invitation = invitationToken ? await readInvitationByToken(context.env, invitationToken) : undefined;
    const body = {
      provider: OIDC_PROVIDER,
      callbackURL,
      errorCallbackURL: invitation && callbackURL,
      loginHint: invitation?.email,
      additionalData: { invitationToken },
    };
    const { api } = await loadOidcAuth(context);
    return extractRedirect(context, await api.signInSocial({ body, asResponse: true }));
  },

  async "oidc.callback"(context) {
    const { request, publicUrl } = context;
    const { pathname, search } = new URL(request.url);
    // Behind a reverse proxy, the request URL differs from the one that the browser used.
    return (await loadOidcAuth(context)).handler(new Request(publicUrl + pathname + search, request));
  },

  async "account.oidc.link"(context, { next }) {
    const callbackURL = resolveSameOriginUrl(context, next);
    const body = { provider: OIDC_PROVIDER, callbackURL, errorCallbackURL: callbackURL };
    const { api } = await loadOidcAuth(context);
    return extractRedirect(
      context,
      await api.linkSocialAccount({ body, headers: context.request.headers, asResponse: true }),
    );
  },

  async "account.oidc.unlink"({ env, account }) {
    if (!(await buildSessionView(env, account)).account.has_password) {
      throw new RequestError(
        "conflict",
        "This is your only way to sign in. Ask the operator for a password link first.",
      );
    }
    await unlinkOidc(env, account.userId);
    return null;
  },
});
