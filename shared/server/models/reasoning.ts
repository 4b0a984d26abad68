const OPENING_TAGS = ["<think>", "<thinking>", "<thought>", "<reasoning>"];
const CLOSING_TAGS = OPENING_TAGS.map((tag) => tag.replace("<", "</"));
const TAGS = [...OPENING_TAGS, ...CLOSING_TAGS];
const MAX_TAG_LENGTH = Math.max(...TAGS.map((tag) => tag.length));

const OMISSION_MARKER = "[reasoning omitted]";

/** The text between a pair of tags that a sentence only names, as in "between <think> and </think>". */
const CONNECTOR_PATTERN = /^[ .…,/]*(?:(?:and|or|to)[ .…]+)?$/;

/** What follows a tag that is used as a word, as in "a <think> tag". Reasoning starts with a letter or a line break. */
const MENTION_SUFFIX_PATTERN = /^(?:$|[ .,:;!?)"'”’*_-])/;

interface ReasoningBlock {
  closingTags: string[];
  /** Unset for a block that precedes all visible text. Such a block is always reasoning. */
  openingTag?: string;
  /** The content so far. Collected only if `openingTag` is set. */
  text: string;
}

/**
 * Removes tagged reasoning from streamed text, regardless of chunk boundaries. A block before the answer is removed
 * silently, and a later one is replaced by `OMISSION_MARKER`. A tag inside code, or one that a sentence only names, is
 * preserved.
 */
export class ReasoningFilter {
  #block: ReasoningBlock | undefined;
  /** Buffered text that cannot be classified until more arrives. */
  #pendingText = "";
  /** Number of backticks that opened the current code span or fence. */
  #backtickCount = 0;
  #shouldTrimStart = false;
  #hasEmittedText = false;
  /** Opening tags that are known never to be closed. Set only at the end of the stream. */
  #unclosedTags: string[] = [];

  constructor(startsInReasoning = false) {
    if (startsInReasoning) this.#block = { closingTags: CLOSING_TAGS, text: "" };
  }

  /** Consumes `chunk` and returns the text that is now known to be visible. */
  push(chunk: string): string {
    let remainingText = this.#pendingText + chunk;
    let visibleText = "";
    this.#pendingText = "";
    while (remainingText) {
      const tokenIndex = remainingText.search(this.#block ? /</ : this.#backtickCount === 0 ? /[<`]/ : /[`\n]/);
      visibleText += this.#emitText(tokenIndex < 0 ? remainingText : remainingText.slice(0, tokenIndex));
      if (tokenIndex < 0) break;
      remainingText = remainingText.slice(tokenIndex);
      const token = this.#readLeadingToken(remainingText);
      if (token === undefined) {
        this.#pendingText = remainingText;
        break;
      }
      remainingText = remainingText.slice(token.length);
      const isMention = this.#unclosedTags.includes(token) && MENTION_SUFFIX_PATTERN.test(remainingText);
      visibleText += isMention ? this.#emitText(token) : this.#applyToken(token);
    }
    return visibleText;
  }

  /**
   * Flushes the buffered text at the end of the stream. `isFinalAnswer` is false if the reply was truncated or ends with
   * a tool call; an unclosed block may then be unfinished reasoning, and is never released.
   */
  end(isFinalAnswer = true): string {
    const visibleText = this.#emitText(this.#pendingText);
    const block = this.#block;
    this.#pendingText = "";
    this.#block = undefined;
    if (!block) return visibleText;
    if (!block.openingTag) return isFinalAnswer ? OMISSION_MARKER : "";
    if (!isFinalAnswer || !MENTION_SUFFIX_PATTERN.test(block.text)) return OMISSION_MARKER;
    this.#unclosedTags.push(block.openingTag);
    return block.openingTag + this.push(block.text) + this.end();
  }

  /** Returns a tag, a run of backticks or one character, or undefined if more text could change the result. */
  #readLeadingToken(text: string): string | undefined {
    if (text[0] === "`") return /^`+(?=[^`])/.exec(text)?.[0];
    if (text[0] === "\n") return "\n";
    const tags = this.#block?.closingTags ?? TAGS;
    const prefix = text.slice(0, MAX_TAG_LENGTH);
    return tags.find((tag) => prefix.startsWith(tag)) ?? (tags.some((tag) => tag.startsWith(prefix)) ? undefined : "<");
  }

  #applyToken(token: string): string {
    if (OPENING_TAGS.includes(token)) {
      const openingTag = this.#hasEmittedText ? token : undefined;
      this.#block = { closingTags: [token.replace("<", "</")], openingTag, text: "" };
      return "";
    }
    if (CLOSING_TAGS.includes(token)) return this.#closeBlock(token);
    if (token[0] === "`" && this.#backtickCount === 0) this.#backtickCount = token.length;
    else if (token[0] === "`" && this.#backtickCount === token.length) this.#backtickCount = 0;
    // An unmatched backtick must not disable the filter for the rest of the answer; only a fence spans lines.
    else if (token === "\n" && this.#backtickCount < 3) this.#backtickCount = 0;
    return this.#emitText(token);
  }

  #closeBlock(closingTag: string): string {
    const block = this.#block;
    this.#block = undefined;
    if (block?.openingTag)
      return CONNECTOR_PATTERN.test(block.text) ? block.openingTag + block.text + closingTag : OMISSION_MARKER;
    if (this.#hasEmittedText) return closingTag;
    this.#shouldTrimStart = true;
    return "";
  }

  #emitText(text: string): string {
    if (this.#block) {
      if (this.#block.openingTag) this.#block.text += text;
      return "";
    }
    const visibleText = this.#shouldTrimStart ? text.trimStart() : text;
    if (visibleText) this.#shouldTrimStart = false;
    this.#hasEmittedText ||= visibleText.trim() !== "";
    return visibleText;
  }
}
