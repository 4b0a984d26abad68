import { SECOND, sleep } from "../../../shared/utilities/time.ts";

/** Transcription lags behind the audio, so a delegation can arrive before the text that caused it. */
const SILENCE_THRESHOLD_MS = 400;
const MAX_WAIT_MS = 2 * SECOND;

const CONFIRMATION_PATTERN = /^(?:(?:yes|yeah|yep|ok|okay|sure|right|correct|please|go ahead|do it)\W*)+$/i;

/**
 * A later utterance may retract an earlier one, so several utterances are formatted as a list that goes to the model
 * and never parses as a direct request.
 */
function buildRequestText(utterances: string[]): string {
  const nonEmptyUtterances = utterances.map((utterance) => utterance.trim()).filter(Boolean);
  const [firstUtterance = "", ...laterUtterances] = nonEmptyUtterances;
  if (laterUtterances.every((utterance) => CONFIRMATION_PATTERN.test(utterance))) return firstUtterance;
  return ["I said, in this order:", ...nonEmptyUtterances].join("\n- ");
}

/**
 * Accumulates the member's speech. A delegation contains no text, so its request is the speech since the previous
 * delegation.
 */
export class VoiceTranscript {
  #completedUtterances: string[] = [];
  #currentUtterance = "";
  #lastDeltaAt = 0;

  appendDelta(delta: string): void {
    this.#currentUtterance += delta;
    this.#lastDeltaAt = Date.now();
  }

  /** Ends the member's current utterance. Called when the voice model starts to reply. */
  endUtterance(): void {
    if (this.#currentUtterance) this.#completedUtterances.push(this.#currentUtterance);
    this.#currentUtterance = "";
  }

  get caption(): string {
    return this.#currentUtterance.trim();
  }

  async takeRequest(): Promise<string> {
    const deadline = Date.now() + MAX_WAIT_MS;
    const isIncomplete = () =>
      (!this.#currentUtterance && this.#completedUtterances.length === 0) ||
      Date.now() - this.#lastDeltaAt < SILENCE_THRESHOLD_MS;
    do await sleep(SILENCE_THRESHOLD_MS);
    while (isIncomplete() && Date.now() < deadline);
    this.endUtterance();
    return buildRequestText(this.#completedUtterances.splice(0));
  }
}
