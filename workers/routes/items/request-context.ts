import { ItemRequestContext } from "../../../shared/server/items/request-context.ts";
import type { MemberContext } from "../../context.ts";

export function createItemRequestContext(
  { env, caller, request, requestId }: MemberContext,
  budgetMs?: number,
): ItemRequestContext {
  const localeHeader = request.headers.get("X-Cloud-Locale") ?? request.headers.get("Accept-Language") ?? "";
  const locale = /^[a-z]{2,3}(-[a-z\d]{2,8}){0,3}\b/i.exec(localeHeader)?.[0];
  return new ItemRequestContext({ env, caller, requestId, locale, budgetMs, signal: request.signal });
}
