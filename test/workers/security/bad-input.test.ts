import * as fc from "fast-check";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { socketCloseCodes } from "../../../shared/api/core/close-codes.ts";
import { getOperationRoutes } from "../../../shared/api/core/define-operation.ts";
import { requestLimits } from "../../../shared/api/core/limits.ts";
import { sendBodySchema } from "../../../shared/api/discuss/schemas.ts";
import { getOperation } from "../../../shared/api/operations.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import {
  callOverHttp,
  getCredentialHeaders,
  listSurfaces,
  newHttpsTeam,
  reachableOperations,
} from "./support/calls.ts";
import { buildExample, getInputJsonSchema } from "./support/examples.ts";
import { createFixtureLoader } from "./support/fixtures.ts";
import { anyValueArbitrary, createInvalidInputArbitrary } from "./support/invalid-input.ts";

/** Increase SAMPLE_MULTIPLIER or change SEED for a deeper search. */
const [SEED, SAMPLE_MULTIPLIER] = [1, 1];

/** These operations compute a password hash per request, so they get fewer samples. */
const PASSWORD_OPERATIONS = /^(session\.create|account\.password|password_reset\.complete|invitation\.accept)/;

const sampleValues = (arbitrary, sampleCount) =>
  fc.sample(arbitrary, { seed: SEED, numRuns: sampleCount * SAMPLE_MULTIPLIER, unbiased: true });
const summarizeValue = (value) =>
  JSON.stringify(value, (_, part) => (part?.length > 40 ? `${part.slice(0, 3)}…${part.length}` : part)).slice(0, 300);

vi.spyOn(console, "log").mockImplementation(() => {});
const errorSpy = vi.spyOn(console, "error").mockImplementation(() => {});
beforeEach(() => void errorSpy.mockClear());
afterAll(() => vi.restoreAllMocks());

/** Returns the distinct logged errors, including those from sockets, streams and jobs. */
const getLoggedErrors = () => [
  ...new Set(
    errorSpy.mock.calls.map(([line]) =>
      String(line)
        .replace(/"request_id":"\w+"/, "")
        .slice(0, 330),
    ),
  ),
];

const malformedBodies = [
  "",
  "{",
  "null",
  "[]",
  '"a"',
  "\0",
  "[".repeat(100_000),
  '{"__proto__":{"polluted":true}}',
  "a=%zz&a=&=",
  '"a,"b\n\n,,',
  new Uint8Array([0xff, 0xfe, 0, 0xd8]),
  new Uint8Array([0x1f, 0x8b, 8, 0, 0]),
  new Uint8Array([0x50, 0x4b, 3, 4, 0, 0]),
];

describe("G13: invalid input causes no server error in", () => {
  test.for(reachableOperations.map(([name]) => name))("%s", async (name) => {
    const operation = getOperation(name);
    const owner = await newHttpsTeam();
    const example = await buildExample(name, operation, owner, createFixtureLoader(owner));
    const schema = getInputJsonSchema(operation);
    const fieldCount = Object.keys(schema.properties).length;
    const sampleCount = PASSWORD_OPERATIONS.test(name) ? 4 : Math.min(1 + fieldCount * 5, 30);
    const surfaces = listSurfaces(operation);
    const serverErrors = [];
    async function sendAttempt(call, change) {
      const { status, text } = await call(
        { ...example, ...change },
        getCredentialHeaders(example.authorizedCaller),
        owner.workspaceId,
      );
      if (!(status < 500)) serverErrors.push(`${status} for ${summarizeValue(change)}: ${text.slice(0, 120)}`);
    }

    for (const [index, args] of (
      await sampleValues(createInvalidInputArbitrary(schema, example.args), sampleCount)
    ).entries()) {
      await sendAttempt(surfaces[index % surfaces.length][1], { args });
    }
    const [route] = getOperationRoutes(operation);
    if (route && !route.startsWith("GET")) {
      const bodies = operation.requestMediaType
        ? malformedBodies
        : await sampleValues(fc.constantFrom(...malformedBodies), 1);
      for (const raw of bodies) await sendAttempt((...call) => callOverHttp(route, ...call), { raw });
    }
    const failures = [...serverErrors.slice(0, 3), ...getLoggedErrors()];
    expect(failures, failures.join("\n")).toEqual([]);
    expect({}).not.toHaveProperty("polluted");
  });
});

describe("G13: invalid frames", () => {
  test("on a conversation's socket each get a response, and the conversation stays usable", async () => {
    const member = await newHttpsTeam();
    const socket = await member.openSocket("W/discuss/socket");
    const bodies = createInvalidInputArbitrary(
      z.toJSONSchema(sendBodySchema, { io: "input", unrepresentable: "any" }),
      { content: "Plain" },
    );
    const frames = [
      ...(await sampleValues(bodies, 60)).map((body, index) => ({
        type: "send",
        idempotency_key: `key ${index}`,
        body,
      })),
      ...(await sampleValues(anyValueArbitrary, 20)).map((invalidValue) => ({
        type: "send",
        idempotency_key: invalidValue,
        body: invalidValue,
      })),
      ...(await sampleValues(anyValueArbitrary, 10)),
    ].map((frame) => JSON.stringify(frame).slice(0, 100_000));
    for (const frame of [...frames, "[".repeat(100_000)]) socket.send(frame);
    const getResponseFrames = () => socket.frames.filter(({ type }) => type === "accepted" || type === "refused");
    await expect.poll(getResponseFrames).toHaveLength(frames.length + 1);
    expect((await sendAndWaitForResponse(member, "/reminders")).state).toBe("final");
    expect(getResponseFrames().filter(({ status }) => status >= 500)).toEqual([]);
    expect(getLoggedErrors()).toEqual([]);
  });

  test.for(reachableOperations.filter(([, { responseMediaType }]) => responseMediaType === "websocket"))(
    "cause no server error in %s",
    async ([name, operation]) => {
      const member = await newHttpsTeam();
      const { args } = await buildExample(name, operation, member, createFixtureLoader(member));
      const path = operation.route.slice("GET ".length).replace("{run_id}", args.run_id);
      const socket = await member.openSocket(`${path}?${new URLSearchParams(args)}`);
      for (const frame of await sampleValues(anyValueArbitrary, 20)) socket.send(JSON.stringify(frame));
      socket.send("a".repeat(requestLimits.frameChars + 1));
      expect([1000, socketCloseCodes.frameTooLarge]).toContain((await socket.closed).code);
      expect(getLoggedErrors()).toEqual([]);
    },
  );
});
