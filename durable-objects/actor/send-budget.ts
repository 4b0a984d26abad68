import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import { createRateLimitError } from "../../shared/api/core/errors.ts";
import { requestLimits } from "../../shared/api/core/limits.ts";
import { SECOND } from "../../shared/utilities/time.ts";

/**
 * Characters sent between two budget checks. Summing a member's sockets for every frame would cost more than sending
 * the frame.
 */
const CHECK_INTERVAL_CHARS = 512 * 1024;

/**
 * Limits the memory that one member's sockets can hold. The runtime does not expose a socket's buffered amount, so
 * every character sent counts until the socket has closed. Above `socketChars`, the member's sockets are closed with
 * the reconnect code. Sockets that are being read close immediately. A stalled socket stays, and prevents the member
 * from opening more.
 */
export class SendBudget {
  readonly #getSockets: (membershipId: string) => WebSocket[];
  readonly #sentCharCounts = new WeakMap<WebSocket, number>();
  readonly #uncheckedCharCounts = new Map<string, number>();

  /** `getSockets` must include sockets that are still closing. */
  constructor(getSockets: (membershipId: string) => WebSocket[]) {
    this.#getSockets = getSockets;
  }

  recordSend(membershipId: string, socket: WebSocket, charCount: number): void {
    this.#sentCharCounts.set(socket, (this.#sentCharCounts.get(socket) ?? 0) + charCount);
    const uncheckedCharCount = (this.#uncheckedCharCounts.get(membershipId) ?? 0) + charCount;
    const isCheckDue = uncheckedCharCount >= CHECK_INTERVAL_CHARS;
    this.#uncheckedCharCounts.set(membershipId, isCheckDue ? 0 : uncheckedCharCount);
    if (isCheckDue) this.#closeSocketsIfOverBudget(membershipId);
  }

  requireCapacity(membershipId: string): void {
    if (this.#closeSocketsIfOverBudget(membershipId))
      throw createRateLimitError(
        `This member's WebSockets exceeded socketChars (${requestLimits.socketChars}) and are still closing. Retry in 1 s.`,
        SECOND,
      );
  }

  #closeSocketsIfOverBudget(membershipId: string): boolean {
    const sockets = this.#getSockets(membershipId);
    const sentCharCount = sockets.reduce((total, socket) => total + (this.#sentCharCounts.get(socket) ?? 0), 0);
    if (sentCharCount <= requestLimits.socketChars) return false;
    for (const socket of sockets) {
      if (socket.readyState === WebSocket.OPEN) socket.close(socketCloseCodes.reconnect, "Reconnect to continue");
    }
    return true;
  }
}
