import { createServer } from "node:http";
import Provider from "oidc-provider";
import { listenOnLoopback } from "./http.ts";

/**
 * Starts a real OpenID provider on loopback. It listens first, so that Colloquy can start with `settings`; `serve` then
 * registers Colloquy's URL. Each login uses the claims last passed to `signIn`.
 */
export async function startOidcProvider() {
  const server = createServer();
  const issuer = await listenOnLoopback(server);
  const client = { client_id: "colloquy", client_secret: "a test secret" };
  let currentClaims = null;
  return {
    issuer,
    settings: {
      OIDC_ISSUER: issuer,
      OIDC_CLIENT_ID: client.client_id,
      OIDC_CLIENT_SECRET: client.client_secret,
      OIDC_NAME: "Example ID",
    },
    signIn(claims) {
      currentClaims = { email_verified: true, ...claims };
    },
    serve(publicUrl) {
      const provider = new Provider(issuer, {
        clients: [{ ...client, redirect_uris: [`${publicUrl}/api/v1/oidc/callback/sso`] }],
        claims: { email: ["email", "email_verified"], profile: ["name"] },
        pkce: { required: () => true },
        features: { devInteractions: { enabled: false } },
        findAccount: (_, accountId) => ({ accountId, claims: () => currentClaims }),
      });
      const handleRequest = provider.callback();
      server.on("request", async (request, response) => {
        if (!request.url.startsWith("/interaction/")) return handleRequest(request, response);
        const grant = new provider.Grant({ accountId: currentClaims.sub, clientId: client.client_id });
        grant.addOIDCScope("openid email profile");
        const result = { login: { accountId: currentClaims.sub }, consent: { grantId: await grant.save() } };
        await provider.interactionFinished(request, response, result);
      });
    },
    stop: () => server.close().closeAllConnections(),
  };
}
