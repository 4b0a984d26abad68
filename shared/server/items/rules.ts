import { createForbiddenError, RequestError } from "../../api/core/errors.ts";

// A review applies these checks in the Worker; the write applies them again in its transaction.

export function requireMessageAuthor(message: { author: { id: string } }, memberId: string): void {
  if (message.author.id !== memberId) throw createForbiddenError("Only its author can edit or delete a message.");
}

export function requireMutableRevision(message: { revision: number }, isMutable: boolean, revision: number): void {
  if (!isMutable) {
    throw new RequestError(
      "message_mutation_expired",
      "This message is deleted, or was posted ten minutes ago or more.",
    );
  }
  if (message.revision !== revision) {
    throw new RequestError("message_changed", "This message has changed. Read it again, and use its current revision.");
  }
}

export const createItemKeyConflictError = () =>
  new RequestError("idempotency_conflict", "That idempotency key was used with other input. Use a new key.");
