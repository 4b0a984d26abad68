import { useState } from "react";
import { newKey } from "../client.ts";
import { ApiError } from "../errors.ts";

function createIdempotentSender() {
  const pendingKeysByInput = new Map<string, string>();
  return async <Result>(
    input: unknown,
    sendRequest: (key: string) => Promise<Result>,
    explicitKey?: string,
  ): Promise<Result> => {
    const serializedInput = JSON.stringify(input);
    const key = explicitKey ?? pendingKeysByInput.get(serializedInput) ?? newKey();
    pendingKeysByInput.set(serializedInput, key);
    try {
      const result = await sendRequest(key);
      pendingKeysByInput.delete(serializedInput);
      return result;
    } catch (error) {
      if (error instanceof ApiError && error.definite) pendingKeysByInput.delete(serializedInput);
      throw error;
    }
  };
}

/**
 * Returns a function that sends a write with an idempotency key. The same input reuses its key until the write succeeds
 * or is definitely rejected.
 */
export const useIdempotentSend = () => useState(createIdempotentSender)[0];
