import type { BetterAuthOptions } from "better-auth";
import { getOAuthState } from "better-auth/api";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { truncateWithEllipsis } from "../../shared/utilities/text.ts";
import type { RequestContext } from "../context.ts";
import { OIDC_PROVIDER } from "./account.ts";
import { readInvitationByToken } from "./invitations.ts";

/** The provider is needed only to authenticate the user. Its tokens grant more than that, so they are not stored. */
const discardTokensHook = { before: async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } }) };

/** Builds better-auth's options for sign-in at `OIDC_ISSUER`. Creating the instance fetches the provider's metadata. */
export function buildOidcOptions({ env, publicUrl }: RequestContext) {
  const issuer = (env.OIDC_ISSUER ?? "").replace(/\/$/, "");
  const provider = genericOAuth({
    config: [
      {
        providerId: OIDC_PROVIDER,
        discoveryUrl: `${issuer}/.well-known/openid-configuration`,
        clientId: env.OIDC_CLIENT_ID ?? "",
        clientSecret: env.OIDC_CLIENT_SECRET,
        // The method that RFC 6749 requires every provider to support.
        authentication: env.OIDC_CLIENT_SECRET ? "basic" : undefined,
        scopes: ["openid", "email", "profile"],
        requireIdTokenVerification: true,
        // A subject is unique only within its issuer.
        accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ""),
        mapProfileToUser: ({ name, email }) => ({
          name: truncateWithEllipsis(name || email?.split("@")[0] || "", teamLimits.nameChars),
        }),
      },
    ],
  });
  return {
    plugins: [provider],
    onAPIError: { errorURL: `${publicUrl}/sign-in` },
    databaseHooks: { account: { create: discardTokensHook, update: discardTokensHook } },
    account: {
      storeStateStrategy: "cookie",
      updateAccountOnSignIn: false,
      // An identity is linked to an account only from that account's session, never because the e-mail addresses match.
      accountLinking: { disableImplicitLinking: true, allowDifferentEmails: true, trustedProviders: [OIDC_PROVIDER] },
    },
    user: {
      async validateUserInfo({ user, source }) {
        if (source.action !== "create-user") return;
        const token = (await getOAuthState())?.invitationToken;
        if (!token) return { error: "invitation_required" };
        if ((await readInvitationByToken(env, token)).email !== user.email)
          return { error: "invitation_for_another_address" };
      },
    },
  } satisfies BetterAuthOptions;
}
