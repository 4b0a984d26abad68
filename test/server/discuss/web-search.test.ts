import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { findPart, listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { listenOnLoopback } from "../../support/http.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

const pages = [
  { title: "Dates & times [1]", url: "https://docs.example/a (b)", snippet: "It&#x27;s <b>RFC</b> 3339" },
  { title: "Unsafe", url: "javascript:alert(1)", snippet: "" },
];

const services = {
  brave: {
    responseBody: {
      type: "search",
      web: { results: pages.map(({ snippet, ...page }) => ({ ...page, description: snippet })) },
    },
    expected: {
      path: "/res/v1/web/search",
      query: { q: "dates & times", text_decorations: "false" },
      key: "search-key",
    },
    rejection: [422, "refused the key"],
  },
  searxng: {
    responseBody: { results: pages.map(({ snippet, ...page }) => ({ ...page, content: snippet })) },
    expected: { path: "/search", query: { q: "dates & times", format: "json" }, key: undefined },
    rejection: [403, "json format"],
  },
};

test.each(Object.keys(services))(
  "/search through %s cites its sources, and a failure leaves the message saved",
  async (name) => {
    const { responseBody, expected, rejection } = services[name];
    const receivedRequests = [];
    const fakeSearchServer = createServer((request, response) => {
      const { pathname, searchParams } = new URL(request.url, "http://search.test");
      receivedRequests.push({
        path: pathname,
        query: Object.fromEntries(searchParams),
        key: request.headers["x-subscription-token"],
      });
      response.writeHead(receivedRequests.length === 1 ? 200 : rejection[0]).end(JSON.stringify(responseBody));
    });
    const server = await startTestServer({
      SEARCH_PROVIDER: name,
      SEARCH_BASE_URL: `${await listenOnLoopback(fakeSearchServer)}/`,
      SEARCH_API_KEY: "search-key",
    });
    onTestFinished(() => server.stop().then(() => fakeSearchServer.close()));
    const member = await createRemoteTeam(server);

    const response = await sendAndWaitForResponse(member, "/search dates & times");
    expect(receivedRequests).toMatchObject([expected]);
    expect(response.content).toContain(
      "[Dates \\& times \\[1\\]](<https://docs.example/a%20(b)>): It&#x27;s \\<b\\>RFC",
    );
    expect(findPart(response, "knowledge_answer").sources).toMatchObject([{ kind: "web", href: pages[0].url }]);
    expect(findPart(response, "web_search").activities[0].queries).toEqual(["dates & times"]);

    expect((await sendAndWaitForResponse(member, "/search again")).content).toContain(rejection[1]);
    expect((await listMessages(member))[2].content).toBe("/search again");
  },
);
