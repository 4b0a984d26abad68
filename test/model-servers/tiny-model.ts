import { GGMLQuantizationType, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";

// A one-layer Llama model. Its weights are random, so it writes noise. A few reserved dimensions are set so that the
// noise ends with a full stop, and so that `TOOL_TRIGGER` in a prompt causes one call of `TOOL_CALL`.

export const TOOL_TRIGGER = "[lookup]";
export const TOOL_CALL = { name: "search", arguments: { q: "launch" } };

const EMBEDDING_SIZE = 64;
const ALIGNMENT = 32;
const tokenTypes = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 };

const END_OF_TURN = "<|im_end|>";
const FULL_STOP = " end.";
const CALL_START = "<tool_call>";
const CALL_BODY = `\n{"name": "${TOOL_CALL.name}", "arguments": ${JSON.stringify(TOOL_CALL.arguments)}}\n`;
const CALL_END = "</tool_call>";

/** Each of these tokens has a one-hot embedding, in the dimension of its index. */
const reservedTokens = [TOOL_TRIGGER, CALL_START, CALL_BODY, CALL_END, FULL_STOP];
/** Constant in every other token's embedding, so it acts as a bias. */
const BIAS_DIMENSION = reservedTokens.length;
/** Attention makes it large while the context has more `TOOL_TRIGGER` than `CALL_START` tokens. */
const PENDING_CALL_DIMENSION = BIAS_DIMENSION + 1;

/** The dimensions that force each token as the next one. */
const forcingDimensions = new Map([
  [CALL_START, [PENDING_CALL_DIMENSION]],
  [CALL_BODY, [reservedTokens.indexOf(CALL_START)]],
  [CALL_END, [reservedTokens.indexOf(CALL_BODY)]],
  [END_OF_TURN, [reservedTokens.indexOf(CALL_END), reservedTokens.indexOf(FULL_STOP)]],
]);

/** Has every pair of printable ASCII characters. Other text takes one token per byte. */
function buildVocabulary() {
  const characters = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
  const pairs = characters.flatMap((first) => characters.map((second) => first + second));
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const withType = (texts, type) => texts.map((text) => ({ text, type }));
  return [
    ...withType(["<unk>"], tokenTypes.unknown),
    ...withType(["<s>", END_OF_TURN, "<|im_start|>"], tokenTypes.control),
    ...withType([TOOL_TRIGGER, CALL_START, CALL_END], tokenTypes.userDefined),
    ...withType(bytes, tokenTypes.byte),
    ...withType([CALL_BODY, FULL_STOP, ...characters, ...pairs], tokenTypes.normal),
  ];
}

/** Returns a seeded generator of numbers between -1 and 1. */
function createRandomGenerator(state = 1) {
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2 ** 30 - 1;
  };
}

function buildTensors(vocabulary, isEndless) {
  const getRandom = createRandomGenerator();
  const getNoise = (dimension, scale) => (dimension > PENDING_CALL_DIMENSION ? getRandom() * scale : 0);
  const buildMatrix = (rowCount, getWeight) => ({
    shape: [EMBEDDING_SIZE, rowCount],
    weights: Float32Array.from({ length: rowCount * EMBEDDING_SIZE }, (_, index) =>
      getWeight(Math.floor(index / EMBEDDING_SIZE), index % EMBEDDING_SIZE),
    ),
  });
  const buildSquareMatrix = (getWeight) => buildMatrix(EMBEDDING_SIZE, getWeight);
  const normWeights = { shape: [EMBEDDING_SIZE], weights: new Float32Array(EMBEDDING_SIZE).fill(1) };

  function getEmbeddingWeight(tokenId, dimension) {
    const reservedDimension = reservedTokens.indexOf(vocabulary[tokenId].text);
    if (reservedDimension >= 0) return Number(dimension === reservedDimension);
    return dimension === BIAS_DIMENSION ? 1 : getNoise(dimension, 1);
  }
  function getOutputWeight(tokenId, dimension) {
    const { text } = vocabulary[tokenId];
    if (forcingDimensions.get(text)?.includes(dimension)) return 10;
    if (dimension !== BIAS_DIMENSION) return forcingDimensions.has(text) ? 0 : getNoise(dimension, 0.02);
    if (text === FULL_STOP && !isEndless) return 0.5;
    return /^ [a-z]$/.test(text) ? 0 : -20;
  }
  return {
    token_embd: buildMatrix(vocabulary.length, getEmbeddingWeight),
    output_norm: normWeights,
    output: buildMatrix(vocabulary.length, getOutputWeight),
    "blk.0.attn_norm": normWeights,
    // With zero queries, attention averages the values of the whole context.
    "blk.0.attn_q": buildSquareMatrix(() => 0),
    "blk.0.attn_k": buildSquareMatrix(getRandom),
    "blk.0.attn_v": buildSquareMatrix((row, column) => (row === 0 ? ([1, -1][column] ?? 0) : 0)),
    "blk.0.attn_output": buildSquareMatrix((row, column) => (row === PENDING_CALL_DIMENSION && column === 0 ? 1e5 : 0)),
    "blk.0.ffn_norm": normWeights,
    "blk.0.ffn_gate": buildSquareMatrix((_, column) => getNoise(column, 0.1)),
    "blk.0.ffn_up": buildSquareMatrix((_, column) => getNoise(column, 0.1)),
    "blk.0.ffn_down": buildSquareMatrix((row) => getNoise(row, 0.1)),
  };
}

function buildMetadata(vocabulary, tensorCount, contextTokens) {
  const { UINT32, UINT64, INT32, FLOAT32, STRING, BOOL, ARRAY } = GGUFValueType;
  const toUint32 = (value) => ({ type: UINT32, value });
  const mapVocabulary = (subType, getValue) => ({ type: ARRAY, subType, value: vocabulary.map(getValue) });
  const getTokenId = (text) => toUint32(vocabulary.findIndex((token) => token.text === text));
  return {
    version: toUint32(3),
    tensor_count: { type: UINT64, value: BigInt(tensorCount) },
    "general.architecture": { type: STRING, value: "llama" },
    "general.file_type": toUint32(0),
    "llama.context_length": toUint32(contextTokens),
    "llama.embedding_length": toUint32(EMBEDDING_SIZE),
    "llama.feed_forward_length": toUint32(EMBEDDING_SIZE),
    "llama.block_count": toUint32(1),
    "llama.attention.head_count": toUint32(1),
    "llama.attention.head_count_kv": toUint32(1),
    "llama.attention.layer_norm_rms_epsilon": { type: FLOAT32, value: 1e-5 },
    "tokenizer.ggml.model": { type: STRING, value: "llama" },
    "tokenizer.ggml.tokens": mapVocabulary(STRING, ({ text }) => text.replaceAll(" ", "▁")),
    "tokenizer.ggml.scores": mapVocabulary(FLOAT32, () => 0),
    "tokenizer.ggml.token_type": mapVocabulary(INT32, ({ type }) => type),
    "tokenizer.ggml.bos_token_id": getTokenId("<s>"),
    "tokenizer.ggml.eos_token_id": getTokenId(END_OF_TURN),
    "tokenizer.ggml.add_space_prefix": { type: BOOL, value: false },
  };
}

const encodeUint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const encodeUint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** Returns a GGUF file. If `isEndless`, the model writes until it reaches the output limit. */
export function generateTinyModel({ contextTokens = 32_768, isEndless = false } = {}) {
  const vocabulary = buildVocabulary();
  const tensors = Object.entries(buildTensors(vocabulary, isEndless));
  let dataOffset = 0;
  // The library writes only the metadata. The tensor descriptors follow it without padding.
  const header = Buffer.concat([
    serializeGgufMetadata(buildMetadata(vocabulary, tensors.length, contextTokens), { alignment: 1 }),
    ...tensors.flatMap(([name, { shape, weights }]) => {
      const fullName = Buffer.from(`${name}.weight`);
      const offset = dataOffset;
      dataOffset += weights.byteLength;
      return [
        encodeUint64(fullName.length),
        fullName,
        encodeUint32(shape.length),
        ...shape.map(encodeUint64),
        encodeUint32(GGMLQuantizationType.F32),
        encodeUint64(offset),
      ];
    }),
  ]);
  const padding = Buffer.alloc((ALIGNMENT - (header.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([header, padding, ...tensors.map(([, { weights }]) => Buffer.from(weights.buffer))]);
}
