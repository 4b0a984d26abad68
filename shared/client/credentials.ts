/**
 * A bearer token, or a function that fetches a new one. The function is called for the first request and again after
 * each 401.
 */
export type TokenSource = string | (() => string | Promise<string>);

function getCsrfHeader(): Record<string, string> {
  const csrfToken = globalThis.document?.cookie.match(/assign_csrf=([^;]+)/)?.[1];
  return csrfToken ? { "X-CSRF-Token": csrfToken } : {};
}

/**
 * Supplies the authentication headers of requests. If `source` is undefined, the browser's session cookie is the
 * credential.
 */
export function createCredentialProvider(source: TokenSource | undefined) {
  let cachedToken: Promise<string> | undefined;

  function getToken(tokenSource: TokenSource): Promise<string> {
    cachedToken ??= Promise.resolve(typeof tokenSource === "string" ? tokenSource : tokenSource()).catch((error) => {
      cachedToken = undefined;
      throw error;
    });
    return cachedToken;
  }

  return {
    isBearer: source !== undefined,
    isRenewable: typeof source === "function",
    /**
     * Returns the headers for one request. `discard` evicts only the token that this request used, so concurrent 401s
     * share one renewal.
     */
    async getCredential() {
      if (source === undefined) return { headers: getCsrfHeader(), discard() {} };
      const usedToken = getToken(source);
      return {
        headers: { Authorization: `Bearer ${await usedToken}` },
        discard() {
          if (cachedToken === usedToken) cachedToken = undefined;
        },
      };
    },
  };
}
