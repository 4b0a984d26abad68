import { getOperationRoutes, splitRoute } from "../../shared/api/core/define-operation.ts";
import { operationEntries } from "../../shared/api/operations.ts";

export const PASSWORD = "a long test password";
export const OPERATOR = { name: "Olive Operator", email: "olive@example.test", password: PASSWORD };

const documentedRoutes = operationEntries
  .flatMap(([name, operation]) =>
    getOperationRoutes(operation).map((route) => ({ name, operation, ...splitRoute(route) })),
  )
  .sort((a, b) => a.path.split("{").length - b.path.split("{").length)
  .map((route) => ({ ...route, pattern: new RegExp(`^${route.path.replace(/\{\w+\}/g, "[^/]+")}$`) }));

/**
 * Validates a successful JSON response against the output schema published in the OpenAPI document. Runs for every
 * request in every test.
 */
function checkAgainstSchema(method, path, body) {
  const route = documentedRoutes.find((route) => route.method === method && route.pattern.test(path));
  if (!route || route.operation.responseMediaType) return;
  const { error } = route.operation.output.safeParse(body);
  if (error) throw new Error(`${route.name} returned a body that does not match its output schema: ${error.message}`);
}

const isRawBody = (body) => typeof body === "string" || ArrayBuffer.isView(body) || body instanceof ArrayBuffer;

/**
 * Fills each `{name}` in `route` from `args`. The remaining arguments become the query string of a GET, or the body
 * otherwise.
 */
export function toRequest(route, args, workspaceId) {
  const [method, target] = route.split(" ");
  const remainingArgs = isRawBody(args) ? {} : { ...args };
  const path = target.replace(/^W/, `/api/v1/workspaces/${workspaceId}`).replace(/\{(\w+)\}/g, (_, name) => {
    const value = remainingArgs[name];
    delete remainingArgs[name];
    return encodeURIComponent(value);
  });
  if (method !== "GET")
    return { method, target: path, body: isRawBody(args) ? args : args && JSON.stringify(remainingArgs) };
  const queryEntries = Object.entries(remainingArgs).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => [name, item]),
  );
  const query = queryEntries.length > 0 ? `${path.includes("?") ? "&" : "?"}${new URLSearchParams(queryEntries)}` : "";
  return { method, target: path + query };
}

/** Returns the headers that a browser would send after the sign-in `response`. */
export function getSessionHeaders(transport, response) {
  const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
  const csrf = cookies.find((cookie) => cookie.includes("_csrf="))?.split("=")[1];
  return { Cookie: cookies.join("; "), "X-CSRF-Token": csrf, Origin: transport.origin };
}

/**
 * Creates a client that sends the `credentials` headers with every request. A header whose value is null is omitted.
 */
export function createTestClient(transport, credentials = {}, workspaceId = undefined) {
  const buildHeaders = (extraHeaders) =>
    Object.fromEntries(Object.entries({ ...credentials, ...extraHeaders }).filter(([, value]) => value != null));

  async function request(route, args = undefined, { key = undefined, headers = {} } = {}) {
    const { method, target, body } = toRequest(route, args, workspaceId);
    const contentType = body === undefined || isRawBody(args) ? null : "application/json";
    const response = await transport.fetch(target, {
      method,
      body,
      redirect: "manual",
      headers: buildHeaders({ "Content-Type": contentType, "Idempotency-Key": key, ...headers }),
    });
    const text = await response.text();
    const isJson = /^application\/json\b/.test(response.headers.get("Content-Type") ?? "");
    const responseBody = isJson ? JSON.parse(text) : text || null;
    if (response.status < 300 && (isJson || response.status === 204))
      checkAgainstSchema(method, target.split("?")[0], responseBody);
    return { status: response.status, body: responseBody, headers: response.headers };
  }

  return {
    request,

    /** Returns the response body. Throws unless the status is 2xx. */
    async requestOk(route, args = undefined, options = undefined) {
      const { status, body } = await request(route, args, options);
      if (status >= 300) throw new Error(`${route} returned ${status}: ${JSON.stringify(body)}`);
      return body;
    },

    /**
     * Opens a WebSocket. Parsed frames go to `onFrame` or `frames`, and `closed` resolves to `{code, reason}`. A
     * rejected upgrade throws `{status, body}`.
     */
    async openSocket(path, { headers = {}, onFrame = undefined } = {}) {
      const frames = [];
      const handleFrame = onFrame ?? ((frame) => frames.push(frame));
      const { promise: closed, resolve } = Promise.withResolvers();
      const { target } = toRequest(`GET ${path}`, undefined, workspaceId);
      const socket = await transport.connect(target, buildHeaders(headers), (socket) => {
        socket.addEventListener("message", ({ data }) => void handleFrame(data === "pong" ? data : JSON.parse(data)));
        socket.addEventListener("close", ({ code, reason }) => resolve({ code, reason }));
      });
      const sendFrame = (frame) => socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
      return { frames, closed, send: sendFrame, close: () => socket.close(1000) };
    },
  };
}

export const createSocketRejectionError = (status, text) =>
  Object.assign(new Error(`The WebSocket upgrade was rejected with status ${status}: ${text}`), {
    status,
    body: JSON.parse(text),
  });

let invitedCount = 0;

function createMemberClient(
  transport,
  { workspace_id: workspaceId, membership_id: membershipId, token },
  account,
  cookies,
) {
  const withToken = (token) => createTestClient(transport, { Authorization: `Bearer ${token}` }, workspaceId);
  const client = withToken(token);
  return {
    ...client,
    ...account,
    workspaceId,
    membershipId,
    token,
    withToken,
    /** A client for the same member that authenticates as a browser does, with a cookie, a CSRF token and `Origin`. */
    session: {
      ...createTestClient(transport, { ...cookies, "X-Workspace-Id": workspaceId }, workspaceId),
      headers: cookies,
    },
    anonymous: createTestClient(transport, {}, workspaceId),

    /**
     * Returns a client with a new token. `tokenOptions` is, for example, `{scopes: ["assign:read"], project_ids:
     * [id]}`.
     */
    async createScopedClient(tokenOptions) {
      const issuedToken = await client.requestOk("POST W/tokens", { name: "Narrowed", ...tokenOptions });
      return {
        ...withToken(issuedToken.token),
        workspaceId,
        membershipId,
        token: issuedToken.token,
        tokenId: issuedToken.id,
      };
    },

    async invite(role = "member", { name = `Member ${++invitedCount}`, timezone = undefined } = {}) {
      const account = { name, email: `${crypto.randomUUID()}@example.test`, password: PASSWORD };
      const { invitation_token } = await client.requestOk("POST W/invitations", { email: account.email, role });
      const acceptBody = { invitation_token, name, password: PASSWORD, timezone, issue_token: true };
      const response = await createTestClient(transport).request("POST /api/v1/invitations/accept", acceptBody);
      if (response.status !== 201)
        throw new Error(`invitation.accept returned ${response.status}: ${JSON.stringify(response.body)}`);
      return createMemberClient(transport, response.body, account, getSessionHeaders(transport, response));
    },
  };
}

/** Returns a `createTeam` function for one server. Each call creates a Workspace owned by the server's operator. */
export function createTeamFactory(transport, setupToken) {
  const anonymous = createTestClient(transport);
  let operatorCookies = null;
  return async function createTeam({ sampleData = false, name = "Acme" } = {}) {
    const commonFields = { sample_data: sampleData, issue_token: true };
    let setupMembership = null;
    operatorCookies ??= (async () => {
      const setupBody = { ...OPERATOR, ...commonFields, setup_token: setupToken, workspace_name: name };
      let response = await anonymous.request("POST /api/v1/setup", setupBody);
      if (response.status === 201) setupMembership = response.body;
      else if (response.status === 409) {
        response = await anonymous.request("POST /api/v1/session", { email: OPERATOR.email, password: PASSWORD });
      }
      if (response.status !== 201)
        throw new Error(`Setup returned ${response.status}: ${JSON.stringify(response.body)}`);
      return getSessionHeaders(transport, response);
    })();
    const cookies = await operatorCookies;
    const membership =
      setupMembership ??
      (await createTestClient(transport, cookies).requestOk("POST /api/v1/workspaces", { name, ...commonFields }));
    return createMemberClient(transport, membership, OPERATOR, cookies);
  };
}
