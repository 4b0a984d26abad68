import { Ajv2020 } from "ajv/dist/2020.js";
import { z } from "zod";

/** A violation of a provider's rule. The protocol's `formatRejection` converts it to that provider's error body. */
export class RequestRejection extends Error {
  constructor(message, { status = 400, param = null, code = null } = {}) {
    super(message);
    Object.assign(this, { status, param, code });
  }
}

export function rejectRequest(message, details = undefined) {
  throw new RequestRejection(message, details);
}

/** Builds an object schema that rejects unknown fields. The values of `uncheckedFields` are not validated. */
export const defineObject = (shape, uncheckedFields = "") =>
  z.strictObject({
    ...Object.fromEntries(uncheckedFields.match(/\S+/g)?.map((name) => [name, z.unknown().optional()]) ?? []),
    ...shape,
  });

/** Descends into the union member that matched furthest, whose issue identifies the invalid field. */
function findInnermostIssue(issue) {
  const [memberIssue] = (issue.errors ?? [])
    .map(([firstIssue]) => findInnermostIssue(firstIssue))
    .sort((left, right) => right.path.length - left.path.length);
  if (memberIssue) return { ...memberIssue, path: [...issue.path, ...memberIssue.path] };
  return issue.keys ? { path: [...issue.path, issue.keys[0]], isUnknownField: true } : issue;
}

/** Returns the first violation of `schema` as `{path, message, isUnknownField}`, or undefined if `body` is valid. */
export function findSchemaViolation(schema, body) {
  const { error } = schema.safeParse(body);
  if (!error) return undefined;
  const issue = findInnermostIssue(error.issues[0]);
  return { ...issue, path: issue.path.join(".") };
}

const ajv = new Ajv2020();

/** Returns why `schema` is invalid as a tool's parameters for OpenAI and Anthropic, or undefined if it is valid. */
export function findToolSchemaError(schema) {
  if (!ajv.validate("https://json-schema.org/draft/2020-12/schema", schema)) return ajv.errorsText();
  if (schema.type !== "object") return "schema must have type 'object'";
  const keyword = ["oneOf", "anyOf", "allOf"].find((name) => name in schema);
  return keyword && `schema must not have '${keyword}' at the top level`;
}

export const findDuplicate = (values) => values.find((value, index) => values.indexOf(value) !== index);
