import type { AcceptedTurn, DiscussMessage } from "../../api/discuss/schemas.ts";
import { DAY } from "../../utilities/time.ts";
import { type Client, newKey } from "../client.ts";
import type { ApiError } from "../errors.ts";
import type { Args } from "../routes.ts";

export type Send = Args<"POST W/discuss/turns">;

/** A message that the server has not confirmed. */
export interface PendingSend {
  key: string;
  body: Send;
  /** Arbitrary caller data, such as the draft to restore if the server rejects the message. */
  note?: unknown;
  createdAt: number;
  /** The sequence number of the newest message at the time of the first attempt. */
  sentAfter?: number;
  failure?: { code: string; message: string };
}

export interface OutboxOptions {
  /** Persists unconfirmed messages across a page reload. `key` must be unique per member. */
  storage?: { area: Pick<Storage, "getItem" | "setItem">; key: string };
}

interface OutboxOwner {
  getLastSequence(): number;
  onAccepted(turn: AcceptedTurn): void;
  onChange(): void;
}

/** Sends messages one at a time, in order. Retries each with the same idempotency key until the server responds. */
export class MessageOutbox {
  entries: PendingSend[];
  readonly #client: Client;
  readonly #owner: OutboxOwner;
  readonly #storage: OutboxOptions["storage"];
  readonly #resolversByKey = new Map<string, { resolve(turn: AcceptedTurn): void; reject(error: unknown): void }>();
  #attemptController: AbortController | undefined;

  constructor(client: Client, owner: OutboxOwner, { storage }: OutboxOptions) {
    this.#client = client;
    this.#owner = owner;
    this.#storage = storage;
    const storedEntries: PendingSend[] = JSON.parse(storage?.area.getItem(storage.key) ?? "[]");
    this.entries = storedEntries.filter((entry) => Date.now() - entry.createdAt < DAY);
  }

  add(body: Send, note: unknown): Promise<AcceptedTurn> {
    const key = newKey();
    const acceptance = new Promise<AcceptedTurn>((resolve, reject) =>
      this.#resolversByKey.set(key, { resolve, reject }),
    );
    // A rejection is also recorded in `entries`, so callers do not have to await this promise.
    acceptance.catch(() => {});
    this.#saveEntries([...this.entries, { key, body, note, createdAt: Date.now() }]);
    void this.flush();
    return acceptance;
  }

  retry(key: string): void {
    this.#updateEntry(key, { failure: undefined });
    void this.flush();
  }

  discard(key: string): void {
    this.#saveEntries(this.entries.filter((entry) => entry.key !== key));
  }

  /**
   * Returns the entries that are not in `messages`. The socket can deliver a message before its request resolves, and
   * it must not be displayed twice.
   */
  listUndisplayed(messages: readonly DiscussMessage[]): PendingSend[] {
    const matchesMessage = (
      { body, sentAfter = Infinity, failure }: PendingSend,
      { role, sequence, content }: DiscussMessage,
    ) => !failure && role === "user" && sequence > sentAfter && content.trim() === (body.content ?? "").trim();
    return this.entries.filter((entry) => !messages.some((message) => matchesMessage(entry, message)));
  }

  /** Aborts the current retry delay or hanging request and retries immediately. Called after the socket reconnects. */
  retryNow(): void {
    this.#attemptController?.abort();
    void this.flush();
  }

  async flush(): Promise<void> {
    const entry = this.entries.find(({ failure }) => !failure);
    if (!entry || this.#attemptController) return;
    const { key, body } = entry;
    this.#attemptController = new AbortController();
    const { signal } = this.#attemptController;
    this.#updateEntry(key, { sentAfter: entry.sentAfter ?? this.#owner.getLastSequence() });
    try {
      const turn = await this.#client.request("POST W/discuss/turns", body, { key, signal, retries: Infinity });
      this.#owner.onAccepted(turn);
      this.discard(key);
      this.#resolversByKey.get(key)?.resolve(turn);
    } catch (error) {
      const { code = "not_sent", message } = error as ApiError;
      if (!signal.aborted) {
        this.#updateEntry(key, { failure: { code, message } });
        this.#resolversByKey.get(key)?.reject(error);
      }
    }
    if (!this.entries.some((remainingEntry) => remainingEntry.key === key && !remainingEntry.failure))
      this.#resolversByKey.delete(key);
    this.#attemptController = undefined;
    void this.flush();
  }

  #updateEntry(key: string, changes: Partial<PendingSend>): void {
    this.#saveEntries(this.entries.map((entry) => (entry.key === key ? { ...entry, ...changes } : entry)));
  }

  #saveEntries(entries: PendingSend[]): void {
    this.entries = entries;
    this.#owner.onChange();
    try {
      this.#storage?.area.setItem(this.#storage.key, JSON.stringify(entries));
    } catch {
      // The storage is full. Sending continues from the entries in memory.
    }
  }
}
