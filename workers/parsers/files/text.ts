import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding.js";
import { chardet } from "jschardet";
import { type TextEncodingName, textEncodingLabels } from "../../../shared/api/files/file-types.ts";

const DEFAULT_ENCODING = "windows-1252";

/**
 * A few accented characters match many code pages. Another encoding triggers a warning, or overrides
 * `DEFAULT_ENCODING`, when its confidence is this many times higher.
 */
const CONFIDENCE_RATIOS = { warning: 1.4, override: 2 };

const standardNames: Record<string, string> = { cp874: "windows-874", macroman: "macintosh" };

const NON_LATIN_ENCODINGS = ["windows-1251", "windows-1253", "windows-1255", "windows-1256", "windows-874"];
const SAMPLE_BYTES = 65_536;

/** If most non-ASCII bytes occur inside Latin words, they are accented letters and non-Latin encodings are excluded. */
function listCandidateEncodings(bytes: Uint8Array): string[] {
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 1);
  const words: string[] =
    Buffer.from(bytes.subarray(start, start + SAMPLE_BYTES))
      .toString("latin1")
      .match(/[a-z\x80-\xff]{2,}/gi) ?? [];
  const nonAsciiWords = words.filter((word) => /[\x80-\xff]/.test(word));
  const accentedWords = nonAsciiWords.filter((word) => /[a-z]/i.test(word));
  return Object.keys(textEncodingLabels).filter(
    (name) => accentedWords.length * 2 < nonAsciiWords.length || !NON_LATIN_ENCODINGS.includes(name),
  );
}

function detectEncoding(bytes: Uint8Array): { encoding: string; isUncertain: boolean } {
  const bomEncoding = getBOMEncoding(bytes);
  if (bomEncoding || isUtf8(bytes)) return { encoding: bomEncoding ?? "utf-8", isUncertain: false };
  const options = { includeEncodings: listCandidateEncodings(bytes), ignoreThreshold: true, maxBytes: bytes.length };
  const candidates = chardet.detectAll(bytes, options).map(({ encoding, confidence }) => {
    const name = encoding?.toLowerCase() ?? DEFAULT_ENCODING;
    return { name: standardNames[name] ?? name, confidence };
  });
  const [bestCandidate = { name: DEFAULT_ENCODING, confidence: 1 }] = candidates;
  const confidenceRatio =
    bestCandidate.confidence / (candidates.find(({ name }) => name === DEFAULT_ENCODING)?.confidence ?? 0);
  return {
    encoding: confidenceRatio > CONFIDENCE_RATIOS.override ? bestCandidate.name : DEFAULT_ENCODING,
    isUncertain: confidenceRatio > CONFIDENCE_RATIOS.warning,
  };
}

export function decodeText(bytes: Uint8Array, requestedEncoding?: TextEncodingName) {
  const { encoding, isUncertain } = requestedEncoding
    ? { encoding: requestedEncoding, isUncertain: false }
    : detectEncoding(bytes);
  const encodingWarning = isUncertain ? `It is not UTF-8, and was read as ${encoding}.` : undefined;
  return { text: legacyHookDecode(bytes, encoding), encoding, encodingWarning };
}
