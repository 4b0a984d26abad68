import ipaddr from "ipaddr.js";
import { createForbiddenError, createInvalidRequestError } from "../../api/core/errors.ts";

const PRIVATE_HOST_SUFFIX_PATTERN = /\.(localhost|local|localdomain|internal|intranet|lan|home|corp|private|arpa)$/;

/**
 * Returns whether `url` is HTTPS with a public host. Relies on `URL` having normalized every notation of an IP address.
 */
export function isPublicHttps(url: URL): boolean {
  if (url.protocol !== "https:") return false;
  const host = url.hostname.replace(/^\[|\]$|\.+$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() === "unicast";
  return host.includes(".") && !PRIVATE_HOST_SUFFIX_PATTERN.test(host);
}

/**
 * Validates a user-supplied URL; every such URL must pass through this function. Only the operator may enter a private
 * or plain-HTTP URL.
 */
export function requireAllowedUrl(urlText: string, caller: { operator?: boolean }, fieldLabel = "The address"): URL {
  const url = URL.parse(urlText);
  if (!url || !/^https?:$/.test(url.protocol))
    throw createInvalidRequestError(`${fieldLabel} must be a full http:// or https:// address.`);
  if (url.username || url.password)
    throw createInvalidRequestError(`${fieldLabel} must not hold a user name or password.`);
  if (!caller.operator && !isPublicHttps(url)) {
    throw createForbiddenError(
      `${fieldLabel} must be public HTTPS. Only the operator may enter a private or plain-HTTP address.`,
    );
  }
  return url;
}

export class RedirectNotAllowedError extends Error {
  constructor() {
    super("The URL responded with a redirect, and redirects are not followed.");
  }
}

/**
 * Fetches `url` and throws `RedirectNotAllowedError` on a redirect, which could bypass `requireAllowedUrl` and leak the
 * request's credentials.
 */
export async function fetchWithoutRedirects(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  if (![301, 302, 303, 307, 308].includes(response.status)) return response;
  await response.body?.cancel();
  throw new RedirectNotAllowedError();
}
