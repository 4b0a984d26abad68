import type { ProviderRequest } from "./adapter.ts";

/** The parts of a request that some models reject or ignore. `docs/providers.md` lists the fallback of each. */
export type OptionalRequestFeature =
  | "signed_reasoning"
  | "omitted_reasoning"
  | "reasoning_replay"
  | "encrypted_reasoning"
  | "reasoning_with_tools"
  | "cache_control"
  | "phase"
  | "max_tokens"
  | "stream_options"
  | "thinking_format"
  | "system_role"
  | "prefill"
  | "call_id_format"
  | "forced_tool_choice"
  | "tool_choice"
  | "tool_choice_enforcement"
  | "tools"
  | "effort"
  | "temperature_value"
  | "temperature"
  | "image_size"
  | "image_format"
  | "images";

interface RejectionRule {
  feature: OptionalRequestFeature;
  /** Matches the provider's error response. */
  pattern: RegExp;
  /** Returns false if the fallback would not change the request. */
  isUsed(request: ProviderRequest): unknown;
}

const hasToolCalls = ({ messages }: ProviderRequest) => messages.some(({ role }) => role === "tool");
const hasProviderState = ({ messages }: ProviderRequest) =>
  messages.some((message) => "opaque" in message && message.opaque);
const hasImages = ({ messages }: ProviderRequest) =>
  messages.some((message) => "images" in message && message.images?.length);
const hasTemperature = ({ temperature }: ProviderRequest) => temperature !== undefined;
const isAlwaysUsed = () => true;

const TOOL_CHOICE_PATTERN = /tool_choice|tool choice.{0,40}not supp|function.?calling.?(mode|config)/i;

/** The first rule that matches and is in use applies, so a narrow fallback precedes a wider one. */
const rejectionRules: RejectionRule[] = [
  {
    feature: "signed_reasoning",
    pattern:
      /invalid .?signature|thought.?signature|thinking.{0,60}cannot be modified|invalid_encrypted_content|encrypted content.{0,80}could not be|without its required/i,
    isUsed: hasToolCalls,
  },
  {
    feature: "omitted_reasoning",
    pattern: /reasoning_content.{0,60}(passed back|missing|required)|missing.{0,20}reasoning_content/i,
    isUsed: isAlwaysUsed,
  },
  { feature: "reasoning_replay", pattern: /reasoning_(content|details)/, isUsed: hasProviderState },
  {
    feature: "encrypted_reasoning",
    pattern: /reasoning\.encrypted|encrypted content is not supp/i,
    isUsed: isAlwaysUsed,
  },
  { feature: "reasoning_with_tools", pattern: /function tools with reasoning_effort/i, isUsed: ({ tools }) => tools },
  { feature: "cache_control", pattern: /cache_control|prompt_cache_key/, isUsed: isAlwaysUsed },
  { feature: "phase", pattern: /\.phase\b|['"`]phase\b/, isUsed: isAlwaysUsed },
  { feature: "max_tokens", pattern: /max_completion_tokens/, isUsed: isAlwaysUsed },
  { feature: "stream_options", pattern: /stream_options/, isUsed: isAlwaysUsed },
  {
    feature: "thinking_format",
    pattern: /thinking\.type\.(adaptive|enabled)|thinking.?level/i,
    isUsed: ({ effort }) => effort,
  },
  {
    feature: "system_role",
    pattern: /system role (is )?not supp|developer instruction is not enabled|does not support .system/i,
    isUsed: ({ system }) => system,
  },
  {
    feature: "prefill",
    pattern: /prefill|must end with a user|last role (to be )?user/i,
    isUsed: ({ messages }) => messages.at(-1)?.role === "assistant",
  },
  { feature: "call_id_format", pattern: /tool.call.id.{0,120}length (of )?9/i, isUsed: hasToolCalls },
  {
    feature: "forced_tool_choice",
    pattern: TOOL_CHOICE_PATTERN,
    isUsed: ({ toolChoice }) => toolChoice === "required" || typeof toolChoice === "object",
  },
  { feature: "tool_choice", pattern: TOOL_CHOICE_PATTERN, isUsed: ({ toolChoice }) => toolChoice },
  {
    feature: "tools",
    pattern:
      /(not|n't|found that) support (tools?|functions?)(?![_ ]choice)\b|(tools?|function)[ _](use|call\w*)\b.{0,40}(not (supp|enab)|unsupp|requires)|tools.{0,8} not supp|--enable-auto-tool-choice|--jinja/i,
    isUsed: ({ tools }) => tools,
  },
  {
    feature: "effort",
    pattern:
      /reasoning[._ ]?effort|not support (thinking|reasoning)|thinking.{0,40}(not (supp|enab)|invalid)|effort parameter/i,
    isUsed: ({ effort }) => effort,
  },
  {
    feature: "temperature_value",
    pattern: /temperature.{0,60}(range|between|less than|maximum)/i,
    isUsed: hasTemperature,
  },
  { feature: "temperature", pattern: /temperature/i, isUsed: hasTemperature },
  { feature: "image_size", pattern: /image.{0,40}(exceed|too.(large|big))|request_too_large/i, isUsed: hasImages },
  {
    feature: "image_format",
    pattern: /(invalid|unsupported|process|decode|load).(input )?image(?! input)|image.(format|type|parse)|image\/\w+/i,
    isUsed: hasImages,
  },
  {
    feature: "images",
    pattern:
      /(image|vision|multimodal).{0,60}(not|only) (supp|enab)|(not|n't|found that) support.{0,30}(image|vision|multimodal)|not a multimodal|at most 0 image|unknown variant .image_url|content must be a string/i,
    isUsed: hasImages,
  },
];

/** Returns the features that a provider's error response may be rejecting. */
export const matchRejectedFeatures = (responseBody: string): OptionalRequestFeature[] =>
  rejectionRules.filter(({ pattern }) => pattern.test(responseBody)).map(({ feature }) => feature);

/** Returns the first of `features` whose fallback changes `request`. */
export const selectRejectedFeature = (features: OptionalRequestFeature[], request: ProviderRequest) =>
  rejectionRules.find(
    ({ feature, isUsed }) => features.includes(feature) && !request.rejectedFeatures.has(feature) && isUsed(request),
  )?.feature;

const OUTPUT_CEILING_PATTERNS = [
  /(\d+), which is the maximum allowed number of output tokens/,
  /supports at most (\d+) completion tokens/,
  /max_\w*tokens.{0,40}(?:less than or equal to|<=) .?(\d+)/,
  /range of max_tokens (?:is|should be) \[1, (\d+)\]/i,
  /maximum tokens you requested exceeds the model limit of (\d+)/,
];

/** Returns the highest output limit that the model accepts, if a provider's error response states it. */
export function parseOutputTokenCeiling(responseBody: string): number | undefined {
  const exclusiveBound = /maxOutputTokens.{0,100} to (\d+) \(exclusive/.exec(responseBody)?.[1];
  if (exclusiveBound) return Number(exclusiveBound) - 1;
  return OUTPUT_CEILING_PATTERNS.map((pattern) => Number(pattern.exec(responseBody)?.[1])).find(Boolean);
}
