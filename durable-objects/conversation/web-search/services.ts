import { z } from "zod";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { fetchWithoutRedirects } from "../../../shared/server/platform/outbound-urls.ts";

export interface WebResult {
  title: string;
  url: string;
  snippet: string;
}

interface SearchService {
  buildRequest(env: Env, q: string): { url: string; headers?: Record<string, string> };
  responseSchema: z.ZodType<WebResult[]>;
  /** The meaning of this service's HTTP error statuses. */
  errorCausesByStatus: Record<number, string>;
}

const buildUrl = (baseUrl: string, path: string, query: Record<string, string>) =>
  `${baseUrl.replace(/\/+$/, "")}${path}?${new URLSearchParams(query)}`;

const webPageSchema = z.object({ title: z.string(), url: z.string() });

const searchServices: Record<string, SearchService> = {
  brave: {
    buildRequest: (env, q) => ({
      url: buildUrl(env.SEARCH_BASE_URL ?? "https://api.search.brave.com", "/res/v1/web/search", {
        q,
        count: String(discussLimits.webResults),
        text_decorations: "false",
      }),
      headers: { "X-Subscription-Token": env.SEARCH_API_KEY ?? "" },
    }),
    responseSchema: z
      .object({
        web: z.object({ results: z.array(webPageSchema.extend({ description: z.string().nullish() })) }).nullish(),
      })
      .transform(({ web }) =>
        (web?.results ?? []).map(({ title, url, description }) => ({ title, url, snippet: description ?? "" })),
      ),
    errorCausesByStatus: {
      401: "it refused the key",
      403: "it refused the key",
      422: "it refused the key or the query",
    },
  },
  searxng: {
    buildRequest: (env, q) => ({ url: buildUrl(env.SEARCH_BASE_URL ?? "", "/search", { q, format: "json" }) }),
    responseSchema: z
      .object({ results: z.array(webPageSchema.extend({ url: z.string().nullish(), content: z.string().nullish() })) })
      .transform(({ results }) =>
        results.map(({ title, url, content }) => ({ title, url: url ?? "", snippet: content ?? "" })),
      ),
    errorCausesByStatus: { 403: "its settings do not allow the json format" },
  },
};

export function getSearchServiceName(env: Env): string | undefined {
  const name = env.SEARCH_PROVIDER?.toLowerCase() ?? "";
  return Object.hasOwn(searchServices, name) ? name : undefined;
}

const createSearchError = (cause: string) =>
  new RequestError("search_unavailable", `The web search service failed: ${cause}. Your message is saved.`);

export async function searchWeb(env: Env, name: string, query: string, signal: AbortSignal): Promise<WebResult[]> {
  const service = searchServices[name] as SearchService;
  const { url, headers } = service.buildRequest(env, query);
  const init = {
    headers: { Accept: "application/json", ...headers },
    signal: AbortSignal.any([signal, AbortSignal.timeout(discussLimits.webSearchMs)]),
  };
  const response = await fetchWithoutRedirects(url, init).catch(() =>
    Promise.reject(createSearchError("it could not be reached")),
  );
  if (!response.ok) {
    await response.body?.cancel();
    throw createSearchError(
      service.errorCausesByStatus[response.status] ??
        (response.status === 429 ? "its rate limit was reached" : `it answered ${response.status}`),
    );
  }
  const { data } = service.responseSchema.safeParse(await response.json().catch(() => null));
  if (!data) throw createSearchError("its answer could not be read");
  return data
    .filter((result) => /^https?:$/.test(URL.parse(result.url)?.protocol ?? ""))
    .slice(0, discussLimits.webResults);
}
