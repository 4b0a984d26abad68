import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { DiscussServerFrame } from "../../../shared/api/discuss/schemas.ts";
import type { Actor } from "../../actor/actor.ts";
import { broadcastFrame } from "../../actor/viewers.ts";

/**
 * Buffers and broadcasts the text of a streaming answer, in memory only. The first chunk is sent immediately, and later
 * chunks in batches.
 */
export class LiveText {
  readonly #conversation: Actor;
  readonly #messageId: string;
  #sentText = "";
  #bufferedText: string;
  #throttleTimer: ReturnType<typeof setTimeout> | undefined;
  #hasEnded = false;

  constructor(conversation: Actor, messageId: string, initialText: string) {
    this.#conversation = conversation;
    this.#messageId = messageId;
    this.#bufferedText = initialText;
  }

  get text(): string {
    return this.#sentText + this.#bufferedText;
  }

  get length(): number {
    return this.#sentText.length + this.#bufferedText.length;
  }

  append(chunk: string): void {
    if (this.#hasEnded) return;
    this.#bufferedText += chunk;
    if (this.#throttleTimer === undefined) this.#flush();
  }

  /** Returns a frame with all text sent so far, so that a newly connected viewer can apply the following frames. */
  getCatchUpFrame(): DiscussServerFrame | undefined {
    return this.#sentText ? { type: "text", message_id: this.#messageId, offset: 0, text: this.#sentText } : undefined;
  }

  /** Stops broadcasting. The final message event includes any buffered text. */
  end(): void {
    this.#hasEnded = true;
    clearTimeout(this.#throttleTimer);
  }

  readonly #flush = (): void => {
    this.#throttleTimer = undefined;
    if (!this.#bufferedText) return;
    const frame = {
      type: "text",
      message_id: this.#messageId,
      offset: this.#sentText.length,
      text: this.#bufferedText,
    };
    broadcastFrame(this.#conversation, frame);
    this.#sentText += this.#bufferedText;
    this.#bufferedText = "";
    this.#throttleTimer = setTimeout(this.#flush, discussLimits.textFrameMs);
  };
}
