/** Settles like `promise`, but rejects as soon as `signal` aborts. Does not cancel the work behind `promise`. */
export function withAbortSignal<Result>(signal: AbortSignal | undefined, promise: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const handleAbort = () => reject(signal?.reason);
    if (signal?.aborted) handleAbort();
    signal?.addEventListener("abort", handleAbort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", handleAbort));
  });
}
