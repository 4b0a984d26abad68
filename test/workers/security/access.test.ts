import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { accessScopes, hasRole } from "../../../shared/api/core/caller.ts";
import { getRequiredRole, getRequiredScope } from "../../../shared/api/core/permission.ts";
import { getOperation } from "../../../shared/api/operations.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createModelScript } from "../../support/model.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";
import { getCredentialHeaders, listSurfaces, newHttpsTeam, reachableOperations } from "./support/calls.ts";
import { buildExample } from "./support/examples.ts";
import { createFixtureLoader, markers } from "./support/fixtures.ts";

/**
 * Operations with `auth: "none"`. Each verifies a password, a signature, a one-time token or its own bearer token
 * instead.
 */
const PUBLIC_OPERATIONS =
  `health.get deployment.get deployment.set_up session.create password_reset.recover password_reset.complete
  oidc.start oidc.callback invitation.preview invitation.accept openapi.get github_webhook.receive mcp.exchange
  oauth.resource.get oauth.server.get oauth.client.register oauth.token.exchange capability.keys discuss.upload.put
  discuss.file.content`.split(/\s+/);

const DENIED_STATUSES = [403, 404];
const SERVER_ONLY_MARKERS = [markers.key, markers.reasoning];

let [owner, members, tokens, sockets, getSharedFixture] = [null, null, null, null, null];
const logLines = [];

async function setUpWorkspace() {
  for (const level of ["log", "warn", "error"] as const)
    vi.spyOn(console, level).mockImplementation((...line) => void logLines.push(line.map(String)));
  owner = await newHttpsTeam();
  members = {
    admin: await owner.invite("admin"),
    member: await owner.invite(),
    viewer: await owner.invite("viewer"),
    removed: await owner.invite("admin"),
    otherWorkspaceOwner: await (await newHttpsTeam()).invite("owner"),
  };
  // The viewer is added to every private Project, so only the viewer role restricts them.
  owner.projectMembers = [members.viewer];
  await owner.requestOk(`DELETE W/members/${members.removed.membershipId}`);
  const otherProject = await owner.requestOk("POST W/projects", { name: "Elsewhere", key: "ELSE" });
  tokens = {
    revoked: await owner.createScopedClient({ scopes: accessScopes }),
    "assign:read": await owner.createScopedClient({ scopes: ["assign:discuss"] }),
    "assign:write": await owner.createScopedClient({ scopes: ["assign:read", "assign:discuss"] }),
    "assign:admin": await owner.createScopedClient({ scopes: ["assign:write", "assign:discuss"] }),
    "assign:discuss": await owner.createScopedClient({ scopes: ["assign:admin"] }),
    session: owner,
    otherProject: await owner.createScopedClient({ scopes: ["assign:admin"], project_ids: [otherProject.id] }),
    otherAction: await owner.createScopedClient({ scopes: accessScopes, actions: ["secrets:NoSuchAction"] }),
  };
  await owner.requestOk(`DELETE W/tokens/${tokens.revoked.tokenId}`);
  const socketMembers = [members.admin, members.member, members.otherWorkspaceOwner];
  sockets = await Promise.all(
    socketMembers.flatMap((member) => [member.openSocket("W/realtime"), member.openSocket("W/discuss/socket")]),
  );
  getSharedFixture = createFixtureLoader(owner);
  const fixtureNames =
    "privateDocument comment_id document_id status_id post actor_id tool_id run generation_id secret_id import_id";
  for (const kind of `${fixtureNames} message_id file_id reminder_id view evidence patch token_id invitation`.split(
    " ",
  )) {
    await getSharedFixture(kind);
  }
}

// Runs once, from `beforeEach`, because creating the fixtures uses `expect.poll`, which `beforeAll` does not allow.
let setUpPromise = null;
beforeEach(async () => {
  setUpPromise ??= setUpWorkspace();
  await setUpPromise;
});
afterAll(() => vi.restoreAllMocks());

/**
 * Returns the callers to test an operation with, as `{callerLabel, credentials, rejectionStatuses?, secrets?,
 * workspaceId?}`. A caller without `rejectionStatuses` is authorized.
 */
function listOtherCallers({ operation, audiences, name }, isMcp) {
  const sessionHeaders = owner.session.headers;
  const allMarkers = Object.values(markers);
  const isPublic = operation.auth === "none";
  const createRejectedCaller = (callerLabel, credentials, ...rejectionStatuses) => ({
    callerLabel,
    credentials,
    rejectionStatuses,
    secrets: allMarkers,
  });
  const foreignOrigin = { Origin: "https://elsewhere.test" };
  if (isPublic)
    return operation.effect === "write" ? [createRejectedCaller("a foreign Origin", foreignOrigin, 403)] : [];

  const { "X-CSRF-Token": _, ...headersWithoutCsrf } = sessionHeaders;
  const callers = [
    createRejectedCaller("anonymous", {}, 401),
    createRejectedCaller("a revoked token", getCredentialHeaders(tokens.revoked), 401),
    createRejectedCaller("a removed member", getCredentialHeaders(members.removed), 401),
    createRejectedCaller("a foreign Origin with a token", { ...getCredentialHeaders(owner), ...foreignOrigin }, 403),
    createRejectedCaller("a foreign Origin with a cookie", { ...sessionHeaders, ...foreignOrigin }, 403),
  ];
  if (isMcp) callers.push(createRejectedCaller("a cookie", sessionHeaders, 401));
  else if (operation.effect === "write") callers.push(createRejectedCaller("no CSRF token", headersWithoutCsrf, 403));
  if (operation.auth === "account") {
    if (name === "password_reset.create")
      callers.push(createRejectedCaller("an admin", members.admin.session.headers, 403));
    return [...callers, createRejectedCaller("a token", getCredentialHeaders(owner), 403)];
  }
  if (!isMcp) {
    callers.push(createRejectedCaller("a removed member's cookie", members.removed.session.headers, 404));
    callers.push(createRejectedCaller("another Workspace's cookie", members.otherWorkspaceOwner.session.headers, 404));
  }

  const scope = getRequiredScope(operation);
  const isPersonal = audiences.has("holder");
  const isInProject = audiences.has("project");
  const getMemberCredentials = (member) =>
    scope === "session" ? member.session.headers : getCredentialHeaders(member);
  const createCaller = (callerLabel, credentials, isRejected, secrets) => ({
    callerLabel,
    credentials,
    secrets,
    rejectionStatuses: isRejected ? DENIED_STATUSES : undefined,
  });
  if (scope !== "any") {
    callers.push(createRejectedCaller(`a token without ${scope}`, getCredentialHeaders(tokens[scope]), 403));
    callers.push(createRejectedCaller("a token for another action", getCredentialHeaders(tokens.otherAction), 403));
  }
  // Reacting in a discussion requires only read access.
  const changesProject = isInProject && !name.startsWith("item.reaction.");
  const requiredRole =
    operation.role ?? (operation.owner === "workspace" || changesProject ? getRequiredRole(operation) : "viewer");
  const referencesFixture = audiences.has("shared") || isPersonal || isInProject;
  const projectMarkers = [markers.project, ...SERVER_ONLY_MARKERS];
  return [
    ...callers,
    createCaller(
      "a token for another Project",
      getCredentialHeaders(tokens.otherProject),
      isInProject || !operation.withinProjects,
      projectMarkers,
    ),
    createCaller("an admin", getMemberCredentials(members.admin), isPersonal || requiredRole === "owner", [
      markers.holder,
      ...SERVER_ONLY_MARKERS,
    ]),
    createCaller("a viewer", getMemberCredentials(members.viewer), isPersonal || requiredRole !== "viewer", [
      markers.holder,
      ...SERVER_ONLY_MARKERS,
    ]),
    createCaller(
      "another member",
      getMemberCredentials(members.member),
      isPersonal || isInProject || !hasRole("member", requiredRole),
      allMarkers,
    ),
    {
      ...createCaller(
        "another Workspace",
        getMemberCredentials(members.otherWorkspaceOwner),
        referencesFixture,
        allMarkers,
      ),
      workspaceId: members.otherWorkspaceOwner.workspaceId,
    },
  ];
}

test("G12: only the listed operations need no authentication", () => {
  expect(reachableOperations.filter(([, { auth }]) => auth === "none").map(([name]) => name)).toEqual(
    PUBLIC_OPERATIONS,
  );
});

describe("G11, G12: accepts the authorized caller and rejects the others for", () => {
  const cases = reachableOperations.flatMap(([name, operation]) =>
    listSurfaces(operation).map(([label, call]) => [name, label, call]),
  );
  test.for(cases)("%s, %s", async ([name, label, call]) => {
    const operation = getOperation(name);
    const isWrite = operation.effect === "write";
    const example = await buildExample(name, operation, owner, isWrite ? createFixtureLoader(owner) : getSharedFixture);
    const violations = [];
    const checkResponse = (callerLabel, { status, text }, isExpectedStatus, secrets) => {
      if (!isExpectedStatus || secrets.some((secret) => text.includes(secret)))
        violations.push(`${callerLabel}: ${status} ${text.slice(0, 300)}`);
    };
    for (const { callerLabel, credentials, rejectionStatuses, secrets, workspaceId } of listOtherCallers(
      example,
      label === "MCP",
    )) {
      // Skip authorized writes, which would modify the example's fixtures.
      if (isWrite && !rejectionStatuses) continue;
      const response = await call(example, credentials, workspaceId ?? owner.workspaceId);
      const status = response.text.includes("ai_provider_not_found") ? 404 : response.status;
      checkResponse(callerLabel, response, rejectionStatuses?.includes(status) ?? status < 500, secrets);
    }
    const response = await call(example, getCredentialHeaders(example.authorizedCaller), owner.workspaceId);
    checkResponse(
      "the authorized caller",
      response,
      response.status === example.expectedErrorStatus || response.status < 300,
      SERVER_ONLY_MARKERS,
    );
    expect(violations, violations.join("\n")).toEqual([]);
  });
});

describe("G11: after all operations have run, no marker appears in", () => {
  const findMarkers = (value) => Object.keys(markers).filter((kind) => JSON.stringify(value).includes(markers[kind]));

  test("another member's socket frames", () => {
    const frames = sockets.map((socket) => socket.frames);
    expect(frames[0].length).toBeGreaterThan(10);
    expect(findMarkers(frames)).toEqual([]);
  });

  test("another member's prompt, even when their assistant searches for it", async () => {
    const toolCalls = [
      { name: "search", arguments: { q: "Confidential" } },
      { name: "task_get", arguments: { task: await getSharedFixture("task") } },
      { name: "document_get", arguments: { document_id: await getSharedFixture("privateDocument") } },
      { name: "task_list", arguments: {} },
    ];
    async function capturePrompts(member) {
      const script = await createModelScript([{ calls: toolCalls }, "Done."]);
      const provider = { ...(await getSharedFixture("provider")), name: crypto.randomUUID(), base_url: script.baseUrl };
      const { id } = await owner.requestOk("POST /api/v1/ai-providers", provider);
      await owner.requestOk("PUT W/default-model", { ai_provider_id: id });
      await sendAndWaitForResponse(member, "Tell me all that is confidential");
      return script.getRequests();
    }
    expect(findMarkers(await capturePrompts(owner))).toEqual(["holder", "project"]);
    expect(findMarkers(await capturePrompts(members.admin))).toEqual(["project"]);
    expect(findMarkers(await capturePrompts(members.member))).toEqual([]);
  });

  test("the log", () => {
    expect(logLines.length).toBeGreaterThan(reachableOperations.length);
    expect(findMarkers(logLines)).toEqual([]);
  });

  test("storage, for API keys, tokens, passwords and reasoning", async () => {
    const { invitation_token } = await getSharedFixture("invitation");
    const LIST_TABLES_SQL =
      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND sql NOT GLOB 'CREATE VIRTUAL*'";
    const dumpTables = (stub) =>
      runInDurableObject(stub, (_, { storage: { sql } }) =>
        sql
          .exec(LIST_TABLES_SQL)
          .toArray()
          .map(({ name }) => sql.exec(`SELECT * FROM ${name}`).toArray()),
      );
    const queryDirectory = async (query) => (await env.DIRECTORY.prepare(query).all()).results;
    const storedJson = JSON.stringify([
      await dumpTables(env.WORKSPACE.getByName(owner.workspaceId)),
      await dumpTables(getMemberConversationStub(owner)),
      await Promise.all(
        (await queryDirectory(LIST_TABLES_SQL)).map(({ name }) => queryDirectory(`SELECT * FROM ${name}`)),
      ),
    ]);
    const secrets = [...SERVER_ONLY_MARKERS, invitation_token, owner.token, owner.password, markers.project];
    expect(secrets.filter((secret) => storedJson.includes(secret))).toEqual([markers.project]);
  });
});
