import type { DiscussMessage } from "../../api/discuss/schemas.ts";

const isIncomingMessage = (message: DiscussMessage) => message.role !== "user" || message.author !== undefined;

/** Holds the newest revision of every message received. Tolerates duplicate and out-of-order delivery. */
export class MessageStore {
  readonly #messages = new Map<string, DiscussMessage>();
  readonly #streamedText = new Map<string, string>();

  get(id: string): DiscussMessage | undefined {
    return this.#messages.get(id);
  }

  applyMessages(messages: readonly DiscussMessage[]): void {
    for (const message of messages) {
      if (message.revision <= (this.#messages.get(message.id)?.revision ?? 0)) continue;
      this.#messages.set(message.id, message);
      if (message.state !== "pending") this.#streamedText.delete(message.id);
    }
  }

  /**
   * Replaces the streamed text of message `id` from `offset` on. Ignores a late frame for a message that has finished.
   */
  applyText(id: string, offset: number, text: string): void {
    const isFinished = (this.#messages.get(id)?.state ?? "pending") !== "pending";
    const previousText = this.#streamedText.get(id) ?? "";
    if (!isFinished && offset <= previousText.length) this.#streamedText.set(id, previousText.slice(0, offset) + text);
  }

  getText(id: string): string {
    return this.#streamedText.get(id) ?? this.#messages.get(id)?.content ?? "";
  }

  /**
   * Returns whether the messages after `afterSequence` have no gap. Sequence numbers are consecutive, so a gap is a
   * message that has not arrived.
   */
  isContiguousAfter(afterSequence: number): boolean {
    const laterMessages = this.listInOrder().filter(({ sequence }) => sequence > afterSequence);
    return laterMessages.every(({ sequence }, index) => sequence === afterSequence + index + 1);
  }

  listInOrder(): DiscussMessage[] {
    return [...this.#messages.values()].sort((a, b) => a.sequence - b.sequence);
  }
}

export const countIncomingMessages = (messages: readonly DiscussMessage[], afterSequence: number) =>
  messages.filter((message) => message.sequence > afterSequence && isIncomingMessage(message)).length;
