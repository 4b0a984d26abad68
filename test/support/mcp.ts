import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";

/**
 * Connects the official MCP client. `call` returns a tool's result; `requestOk` asserts success and returns its
 * structured content.
 */
export async function connectMcp(server, transportOptions, clientOptions = {}) {
  const client = new Client({ name: "test", version: "1" }, clientOptions);
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), transportOptions));
  onTestFinished(() => client.close());
  const callTool = (name, args = {}) => client.callTool({ name, arguments: args });
  return {
    client,
    call: callTool,
    listToolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async requestOk(name, args = {}) {
      const result = await callTool(name, args);
      expect(result.isError, result.content[0].text).toBe(false);
      return result.structuredContent;
    },
  };
}

export const withBearerToken = (token) => ({ requestInit: { headers: { Authorization: `Bearer ${token}` } } });

/**
 * Starts the OAuth flow for a client that knows only the server URL, up to the consent page. `finish` takes the
 * callback URL.
 */
export async function beginOAuth(server, { name = "Desktop Assistant", redirectUrl = `${server.url}/health` } = {}) {
  const oauthState = {};
  const createSetter = (key) => (value) => void Object.assign(oauthState, { [key]: value });
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    state: () => "the-state",
    clientInformation: () => oauthState.client,
    saveClientInformation: createSetter("client"),
    tokens: () => oauthState.tokens,
    saveTokens: createSetter("tokens"),
    codeVerifier: () => oauthState.verifier,
    saveCodeVerifier: createSetter("verifier"),
    discoveryState: () => oauthState.discovery,
    saveDiscoveryState: createSetter("discovery"),
    redirectToAuthorization: createSetter("consentUrl"),
  };
  await expect(connectMcp(server, { authProvider })).rejects.toThrow(UnauthorizedError);
  return {
    oauthState,
    consentUrl: oauthState.consentUrl,
    async finish(callbackUrl) {
      const transport = new StreamableHTTPClientTransport(new URL("/mcp", server.url), { authProvider });
      await transport.finishAuth(new URL(callbackUrl).searchParams);
      return connectMcp(server, { authProvider });
    },
  };
}

/** Sends the request that the consent page's Allow button sends, and returns the redirect URL. */
export async function grantConsent(member, consentUrl, access = "write") {
  const query = consentUrl.search.slice(1);
  return (await member.session.requestOk("POST W/connected-apps", { query, access })).redirect_url;
}

export async function connectByOAuth(server, member, access = "write") {
  const app = await beginOAuth(server);
  return { ...(await app.finish(await grantConsent(member, app.consentUrl, access))), oauthState: app.oauthState };
}
