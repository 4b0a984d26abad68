import { findSchemaViolation, findToolSchemaError, rejectRequest } from "./validation.ts";

// Rules that chat completions and the Responses API share. Sources: the `openai` package's types, and the model
// catalogue in `@ai-sdk/openai`.

const MAX_TOOLS = 128;

/** The GPT models that reason unless the effort is `none`. */
export const openAiReasoningDialect = {
  modelPattern: /^gpt-(5\.[6-9]|6)/,
  reasonsByDefault: true,
  efforts: ["none", "low", "medium", "high", "xhigh", "max"],
  minCacheTokens: 1024,
};

export const formatOpenAiRejection = ({ message, param, code }) => ({
  error: { message, type: "invalid_request_error", param, code },
});

export function validateOpenAiSchema(schema, body) {
  const violation = findSchemaViolation(schema, body);
  if (!violation) return;
  const { path: param, message, isUnknownField } = violation;
  if (isUnknownField) rejectRequest(`Unknown parameter: '${param}'.`, { param, code: "unknown_parameter" });
  rejectRequest(`Invalid '${param}': ${message}.`, { param, code: "invalid_value" });
}

/** `functions` are `{name, parameters}`. `forcedName` is the function that `toolChoice` names, if any. */
export function validateOpenAiTools(functions, toolChoice, forcedName) {
  if (toolChoice && !functions) {
    rejectRequest("Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.", {
      param: "tool_choice",
    });
  }
  if (functions?.length > MAX_TOOLS) {
    rejectRequest(`Invalid 'tools': array too long. Expected an array with maximum length ${MAX_TOOLS}.`, {
      param: "tools",
      code: "array_above_max_length",
    });
  }
  for (const [index, { name, parameters }] of (functions ?? []).entries()) {
    if (!/^[\w-]{1,64}$/.test(name)) {
      rejectRequest(`Invalid 'tools[${index}].name': string does not match pattern '^[a-zA-Z0-9_-]{1,64}$'.`, {
        param: `tools[${index}].name`,
        code: "invalid_value",
      });
    }
    const schemaError = parameters && findToolSchemaError(parameters);
    if (schemaError) {
      rejectRequest(`Invalid schema for function '${name}': ${schemaError}.`, {
        param: `tools[${index}].parameters`,
        code: "invalid_function_parameters",
      });
    }
  }
  if (forcedName && !functions.some(({ name }) => name === forcedName)) {
    rejectRequest(`Invalid value for 'tool_choice': no function named '${forcedName}' was specified in 'tools'.`, {
      param: "tool_choice",
    });
  }
}

/** `effortParam` is the name of the effort parameter in the API that was called. */
export function validateOpenAiSampling({ model, temperature }, effort, effortParam) {
  const { efforts } = openAiReasoningDialect;
  const isAlwaysReasoning = /^gpt-6.*-astra|^gpt-6\.[12]-sol/.test(model);
  if (effort && (!efforts.includes(effort) || (effort === "none" && isAlwaysReasoning))) {
    rejectRequest(`Unsupported value: '${effortParam}' does not support '${effort}' with this model.`, {
      param: effortParam,
      code: "unsupported_value",
    });
  }
  if (effort !== "none" && (temperature ?? 1) !== 1) {
    rejectRequest("Unsupported parameter: 'temperature' is not supported with this model.", {
      param: "temperature",
      code: "unsupported_parameter",
    });
  }
}
