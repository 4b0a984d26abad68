import type { z } from "zod";
import type { Operation } from "../../shared/api/core/define-operation.ts";
import { createInvalidRequestError, RequestError } from "../../shared/api/core/errors.ts";
import { requestLimits } from "../../shared/api/core/limits.ts";
import { readBodyWithLimit } from "../../shared/utilities/read-body.ts";

/** Reads the whole body, and throws as soon as it exceeds `maxBytes`. */
export async function readRequestBytes(request: Request, maxBytes: number): Promise<Uint8Array> {
  const createPayloadTooLargeError = () =>
    new RequestError("payload_too_large", `The body may be ${maxBytes} bytes at most.`);
  const contentLength = request.headers.get("Content-Length");
  if (Number(contentLength) > maxBytes) throw createPayloadTooLargeError();
  return contentLength === null ? readBodyWithLimit(request, maxBytes, createPayloadTooLargeError) : request.bytes();
}

async function readJsonBody(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  const bytes = await readRequestBytes(request, maxBytes);
  if (bytes.length === 0) return {};
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes));
  } catch {
    throw createInvalidRequestError("The body is not valid JSON in UTF-8.");
  }
  if (body === null || typeof body !== "object" || Array.isArray(body))
    throw createInvalidRequestError("The body must be a JSON object.");
  return body as Record<string, unknown>;
}

function getBaseType(schema: z.core.$ZodType): string {
  const { def } = schema._zod;
  return "innerType" in def ? getBaseType(def.innerType as z.core.$ZodType) : def.type;
}

/** URL parameters are strings, so each is coerced to the type of its `schema`. */
function coerceParameter(schema: z.core.$ZodType, values: string[]): unknown {
  const [text = ""] = values;
  switch (getBaseType(schema)) {
    case "array":
      return values;
    case "number":
      return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
    case "boolean":
      return ["true", "1"].includes(text) ? true : ["false", "0"].includes(text) ? false : text;
    default:
      return text;
  }
}

/** Collects an operation's arguments from the query, the body and the path. Unknown query parameters are ignored. */
export async function readOperationArguments(
  request: Request,
  operation: Operation,
  pathParameters: Record<string, string>,
): Promise<Record<string, unknown>> {
  const { shape } = operation.input;
  const query = new URL(request.url).searchParams;
  const queryValues = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  const coerceParameters = (values: Record<string, unknown>) =>
    Object.entries(values).flatMap(([name, texts]) =>
      Object.hasOwn(shape, name) ? [[name, coerceParameter(shape[name], [texts].flat() as string[])]] : [],
    );
  const hasJsonBody = request.method !== "GET" && !operation.requestMediaType;
  const revision = request.headers.get("If-Match")?.replace(/^(W\/)?"(.*)"$/, "$2");
  return Object.fromEntries([
    ...coerceParameters(operation.normalizeInput?.(queryValues) ?? queryValues),
    ...coerceParameters(revision && revision !== "*" ? { expected_revision: revision } : {}),
    ...Object.entries(
      hasJsonBody ? await readJsonBody(request, operation.maxBodyBytes ?? requestLimits.bodyBytes) : {},
    ),
    ...coerceParameters(pathParameters),
  ]);
}
