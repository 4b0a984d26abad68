import { z } from "zod";
import { formatDataEvent } from "./events.ts";
import { defineObject, findDuplicate, findSchemaViolation, rejectRequest } from "./validation.ts";

// Sources: the types of `@google/genai`, and Google's guides to thought signatures and to Gemini 3.5 Flash.

/** The documented substitutes for a signature that the client does not have. */
const PLACEHOLDER_SIGNATURES = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"];

const part = defineObject(
  {
    text: z.string().optional(),
    inlineData: defineObject({ mimeType: z.string(), data: z.string() }).optional(),
    functionCall: defineObject({ name: z.string(), args: z.looseObject({}).optional() }, "id").optional(),
    functionResponse: defineObject({ name: z.string().min(1), response: z.looseObject({}) }, "id parts").optional(),
  },
  "thought thoughtSignature fileData mediaResolution",
);
const parts = z.array(part).min(1);

const functionDeclaration = defineObject(
  {
    name: z.string().regex(/^[a-z_][\w.:-]{0,127}$/i),
    parametersJsonSchema: z.looseObject({ type: z.literal("object") }).optional(),
  },
  "description parameters behavior response responseJsonSchema",
);

const requestSchema = defineObject(
  {
    contents: z.array(defineObject({ role: z.enum(["user", "model"]), parts })).min(1),
    systemInstruction: defineObject({ parts }, "role").optional(),
    tools: z.array(defineObject({ functionDeclarations: z.array(functionDeclaration) })).optional(),
    toolConfig: defineObject({
      functionCallingConfig: defineObject(
        { mode: z.enum(["AUTO", "ANY", "NONE", "VALIDATED"]) },
        "allowedFunctionNames",
      ),
    }).optional(),
    generationConfig: defineObject(
      {
        temperature: z.number().min(0).max(2).optional(),
        maxOutputTokens: z.int().min(1).optional(),
        thinkingConfig: defineObject(
          {
            thinkingBudget: z.int().optional(),
            thinkingLevel: z
              .string()
              .regex(/^(minimal|low|medium|high)$/i)
              .optional(),
          },
          "includeThoughts",
        ).optional(),
      },
      "candidateCount responseJsonSchema responseMimeType seed stopSequences topK topP",
    ).optional(),
  },
  "cachedContent safetySettings",
);

function validateSchema({ body }) {
  const violation = findSchemaViolation(requestSchema, body);
  if (!violation) return;
  const { path, message, isUnknownField } = violation;
  if (isUnknownField) rejectRequest(`Invalid JSON payload received. Unknown name "${path}": Cannot find field.`);
  rejectRequest(`* GenerateContentRequest.${path}: ${message}`);
}

const listParts = (content, kind) => content?.parts.flatMap((candidate) => candidate[kind] ?? []) ?? [];

function validateParameters({ model, body: { tools = [], toolConfig, generationConfig } }) {
  const names = tools.flatMap((tool) => tool.functionDeclarations).map(({ name }) => name);
  const duplicateName = findDuplicate(names);
  if (duplicateName) rejectRequest(`Duplicate function declaration found: ${duplicateName}`);
  if (toolConfig && names.length === 0) rejectRequest("Function calling config is set without function_declarations.");
  if (toolConfig?.functionCallingConfig.allowedFunctionNames?.some((name) => !names.includes(name))) {
    rejectRequest("`allowed_function_names` should be a subset of the provided `function_declarations` names.");
  }
  const { thinkingBudget, thinkingLevel } = generationConfig?.thinkingConfig ?? {};
  if (thinkingBudget !== undefined && (thinkingLevel || model.startsWith("gemini-4"))) {
    rejectRequest("Thinking budget is not supported for this model. Use thinking level instead.");
  }
  if (thinkingLevel && model.startsWith("gemini-2")) rejectRequest("Thinking level is not supported for this model.");
}

function validateTurnOrder({ contents }) {
  for (const [index, content] of [...contents, undefined].entries()) {
    if (listParts(content, "functionCall").length > 0 && contents[index - 1]?.role !== "user") {
      rejectRequest(
        "Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
      );
    }
    if (listParts(content, "functionResponse").length !== listParts(contents[index - 1], "functionCall").length) {
      rejectRequest(
        "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
      );
    }
  }
}

/** In the current turn, the first call of each step must carry its signature. */
function validateSignatures({ body: { contents }, issuedReplies }) {
  const turnIndex = contents.findLastIndex((content) => content.role === "user" && !content.parts[0].functionResponse);
  for (const [index, content] of contents.entries()) {
    const { functionCall, thoughtSignature } = content.parts.find((candidate) => candidate.functionCall) ?? {};
    if (!functionCall || index < turnIndex) continue;
    if (!thoughtSignature) {
      rejectRequest(
        `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. Additional data, function call \`default_api:${functionCall.name}\` , position ${index + 1}.`,
      );
    }
    if (![...PLACEHOLDER_SIGNATURES, ...issuedReplies.map(({ signature }) => signature)].includes(thoughtSignature)) {
      rejectRequest("Corrupted thought signature.");
    }
  }
}

/** Each response must have the name and the id of its call, which is the id that the model issued. */
function hasMismatchedResponse({ body: { contents }, issuedReplies }) {
  return contents.some((content, index) => {
    const signature = content.parts.find((candidate) => candidate.functionCall)?.thoughtSignature;
    const issuedIds = signature && issuedReplies.findLast((reply) => reply.signature === signature)?.callIds;
    const responses = listParts(contents[index + 1], "functionResponse");
    return listParts(content, "functionCall").some(
      ({ id, name }, callIndex) =>
        (issuedIds && id !== issuedIds[callIndex]) ||
        !responses.some((response) => response.id === id && response.name === name),
    );
  });
}

const buildCandidate = (candidateParts, extraFields = {}) => ({
  candidates: [{ content: { role: "model", parts: candidateParts }, ...extraFields }],
});

export const googleProtocol = {
  path: /\/models\/(?<model>[^/]+):streamGenerateContent$/,
  dialects: {
    /** A model that issues no call ids and requires no signatures. */
    default: { formatCallId: () => undefined },
    gemini: { modelPattern: /^gemini-(3\.[5-9]|4)/, reasonsByDefault: true },
  },
  validateSchema,
  toSegments: ({ tools, systemInstruction, contents }) => [
    { value: JSON.stringify(tools) },
    { value: systemInstruction },
    ...contents.flatMap((content, messageIndex) =>
      content.parts.map((value) => ({ value: [content.role, value], messageIndex })),
    ),
  ],
  validateRules(context) {
    const { body, dialect, prefixes, contextTokens } = context;
    validateParameters(context);
    validateTurnOrder(body);
    if (dialect.reasonsByDefault) validateSignatures(context);
    const { tokenCount } = prefixes.at(-1);
    if (tokenCount > contextTokens) {
      rejectRequest(
        `The input token count (${tokenCount}) exceeds the maximum number of tokens allowed (${contextTokens}).`,
      );
    }
    if (hasMismatchedResponse(context))
      rejectRequest("A functionResponse does not match its call's id and name.", { status: 200 });
  },
  // Gemini reports mismatched responses only as an empty reply.
  formatRejection: ({ message, status }) =>
    status === 200
      ? formatDataEvent(buildCandidate([{ text: "" }], { finishReason: "STOP" }))
      : { error: { code: status, message, status: "INVALID_ARGUMENT" } },
  encodeStart: ({ reasoning }) =>
    reasoning ? formatDataEvent(buildCandidate([{ text: reasoning, thought: true }])) : "",
  text: (text) => formatDataEvent(buildCandidate([{ text }])),
  encodeEnd({ calls, finish, usage, signature }) {
    const callParts = (finish ? [] : calls).map(({ id, name, json }, index) => ({
      functionCall: { id, name, args: JSON.parse(json) },
      thoughtSignature: index === 0 ? signature : undefined,
    }));
    const finishReason = { length: "MAX_TOKENS", filtered: "SAFETY" }[finish] ?? finish ?? "STOP";
    const usageMetadata = usage && {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
    };
    return [formatDataEvent({ ...buildCandidate(callParts, { finishReason }), usageMetadata })];
  },
  error: (message) => formatDataEvent({ error: { code: 503, message, status: "UNAVAILABLE" } }),
};
