import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { listMessages, sendAndWaitForResponse, sendMessage } from "../../support/discuss.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getComposer,
  getUserMessages,
  seedHistory,
  submitMessage,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const SOCKET_URL_PATTERN = /\/discuss\/socket/;
const countingReply = { chunks: ["one ", "two ", "three ", "four ", "five ", "six"], holdAfter: 3 };
const createParagraphs = (count) => Array.from({ length: count }, (_, index) => `Line ${index + 1}\n\n`);

/**
 * Runs in the page. Uses React's DevTools hook to record the enclosing message id of each component rendered in a
 * commit.
 */
function recordRenders() {
  const PERFORMED_WORK = 1;
  globalThis.renderedMessageIds = new Set();
  function visitFiber(fiber, messageId) {
    for (let node = fiber; node; node = node.sibling) {
      const enclosingMessageId = node.stateNode?.dataset?.message ?? messageId;
      if (node.flags & PERFORMED_WORK) globalThis.renderedMessageIds.add(enclosingMessageId);
      if (node.child !== node.alternate?.child) visitFiber(node.child, enclosingMessageId);
    }
  }
  globalThis.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot: (_, root) => visitFiber(root.current, "outside any message"),
  };
}

describeInBrowser("a streaming answer", (app) => {
  it("survives a reload, and renders once under its stored id when every frame is duplicated", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, [countingReply]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Count to six");
    await expectText(getAssistantMessages(page), "one two three");
    await page.routeWebSocket(SOCKET_URL_PATTERN, (socket) =>
      socket.connectToServer().onMessage((frame) => {
        socket.send(frame);
        socket.send(frame);
      }),
    );
    await page.reload();
    await expectText(getAssistantMessages(page), "one two three");
    await getButton(page, "Stop response").waitFor();
    await page.getByRole("log").evaluate((log) => {
      globalThis.observedIdLists = new Set();
      const getMessageIds = () => [...log.querySelectorAll("[data-message]")].map((element) => element.dataset.message);
      new MutationObserver(() => globalThis.observedIdLists.add(getMessageIds().join())).observe(log, {
        subtree: true,
        childList: true,
      });
    });
    await model.release();
    await waitUntilRemoved(getButton(page, "Stop response"));
    expect(await getAssistantMessages(page).locator(".prose").allInnerTexts()).toEqual(["one two three four five six"]);
    const savedIds = (await listMessages(owner)).map(({ id }) => id).join();
    expect(await page.evaluate(() => [...globalThis.observedIdLists])).toEqual([savedIds]);
    expect(await model.getRequests()).toHaveLength(1);
  });

  it("finishes without a reload after the server restarts mid-stream", async () => {
    const owner = await app.createTeam();
    await setUpScriptedModel(owner, [countingReply, "Counted again."]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Count to six");
    await expectText(getAssistantMessages(page), "one two three");
    await app.server.restart(() => page.getByText("Reconnecting…").waitFor());
    await waitUntilRemoved(getButton(page, "Stop response"));
    expect(await getAssistantMessages(page).locator(".prose").allInnerTexts()).toEqual(["Counted again."]);
  });

  it("catches up once, on one socket, after twenty rejected connections", async () => {
    const owner = await app.createTeam();
    let [rejectedCount, acceptedCount] = [0, 0];
    const interceptSockets = (page) =>
      page.routeWebSocket(SOCKET_URL_PATTERN, (socket) => {
        if (rejectedCount >= 20) {
          acceptedCount++;
          return void socket.connectToServer();
        }
        rejectedCount++;
        socket.close({ code: 1011 });
      });
    const page = await app.open(owner, "/discuss", { beforeLoad: interceptSockets });
    await page.getByText("Reconnecting…").waitFor();
    await sendAndWaitForResponse(owner, "Sent elsewhere");
    await expect.poll(() => page.dispatchEvent("body", "focus", { bubbles: true }).then(() => acceptedCount)).toBe(1);
    await waitUntilRemoved(page.getByText("Reconnecting…"));
    await expect.poll(() => getUserMessages(page).allInnerTexts()).toEqual(["Sent elsewhere"]);
    expect([rejectedCount, acceptedCount]).toEqual([20, 1]);
  });

  it("preserves the scroll position as chunks and older pages arrive, and resumes auto-scroll at the end", async () => {
    const owner = await app.createTeam();
    await seedHistory(owner, 200);
    const model = await setUpScriptedModel(owner, [
      { chunks: createParagraphs(60), holdAfter: 10, chunkIntervalMs: 5 },
      createParagraphs(30).join(""),
    ]);
    const page = await app.open(owner, "/discuss");
    const log = page.getByRole("log");
    const getDistanceToEnd = () =>
      log.evaluate((element) => Math.round(element.scrollHeight - element.scrollTop - element.clientHeight));
    await submitMessage(page, "Write sixty lines");
    await expectText(getAssistantMessages(page).last(), "Line 10");
    await expect.poll(getDistanceToEnd).toBeLessThan(2);
    await log.evaluate((element) => element.scrollBy(0, -500));
    await getButton(page, "Jump to latest").waitFor();
    const getMessageOffset = async () =>
      Math.round((await page.getByText("Message 200", { exact: true }).boundingBox()).y);
    const initialOffset = await getMessageOffset();

    await model.release();
    await waitUntilRemoved(getButton(page, "Stop response"));
    await getButton(page, "Load earlier").dispatchEvent("click");
    await page.getByText("Message 101", { exact: true }).waitFor();
    await expect.poll(getMessageOffset).toBe(initialOffset);

    await log.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await waitUntilRemoved(getButton(page, "Jump to latest"));
    await sendAndWaitForResponse(owner, "Write thirty more");
    await expectText(getAssistantMessages(page).last(), "Line 30");
    await expect.poll(getDistanceToEnd).toBeLessThan(2);
  });

  it("loads one page of 10,000 messages, and re-renders only the streaming message for a chunk", async () => {
    const owner = await app.createTeam();
    await seedHistory(owner, 10_000);
    const model = await setUpScriptedModel(owner, [{ chunks: ["Paused ", "chunk ", "after ", "chunk"], holdAfter: 1 }]);
    const { response } = await sendMessage(owner, "Go on");
    await model.waitUntilHeld();
    const pageRequestUrls = [];
    let injectFrame: (frame: object) => void;
    const page = await app.open(owner, "/discuss", {
      async beforeLoad(page) {
        page.on(
          "request",
          (request) => /discuss\/messages\?/.test(request.url()) && pageRequestUrls.push(request.url()),
        );
        await page.addInitScript(recordRenders);
        await page.routeWebSocket(SOCKET_URL_PATTERN, (socket) => {
          socket.connectToServer();
          injectFrame = (frame) => socket.send(JSON.stringify(frame));
        });
      },
    });
    await expectText(getAssistantMessages(page).last(), "Paused");
    expect(await page.locator("[data-message]").count()).toBe(50);
    expect(pageRequestUrls).toHaveLength(1);

    // Other components re-render as they finish loading, so this is polled until a chunk is the only cause of a render.
    let chunkCount = 0;
    async function getRendersForNextChunk() {
      await page.evaluate(() => globalThis.renderedMessageIds.clear());
      injectFrame({ type: "text", message_id: response.id, offset: 0, text: `Chunk ${++chunkCount}` });
      await expectText(getAssistantMessages(page).last(), `Chunk ${chunkCount}`);
      return page.evaluate(() => [...globalThis.renderedMessageIds]);
    }
    await expect.poll(getRendersForNextChunk).toEqual([response.id]);
    await model.release();
  });

  it("renders Markdown safely, and copies code and text", async () => {
    const owner = await app.createTeam();
    const text = [
      "# Plan\n\n<img src=x onerror=alert(1)><b>raw</b>",
      "![A chart](https://example.test/chart.png) [site](https://example.test/) [invented](https://example.test/?leak) [script](javascript:alert(1))",
      `[data](data:text/html,x) [host](//example.test/) [made up](/w/${owner.workspaceId}/tasks/ASG-404)`,
      "| Name | Count |\n| --- | --: |\n| Open | 3 |",
      "- &copy; first\n- &notit; &semi; second",
      "```js\nconst safe = '<script>';\n```",
    ].join("\n\n");
    await setUpScriptedModel(owner, [text]);
    const page = await app.open(owner, "/discuss", { permissions: ["clipboard-read", "clipboard-write"] });
    await submitMessage(page, "Show me **everything** at https://example.test/");
    const answer = getAssistantMessages(page);
    await getButton(answer, "Copy").click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text);
    await getButton(answer, "Copy code").click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("const safe = '<script>';");
    expect(await answer.innerText()).toContain("<img src=x onerror=alert(1)><b>raw</b>");
    expect(await answer.locator("img, b, script").count()).toBe(0);
    expect(await answer.getByRole("link").allInnerTexts()).toEqual(["A chart", "site"]);
    expect(await answer.innerText()).toContain("invented (https://example.test/?leak)");
    expect(await answer.getByRole("listitem").allInnerTexts()).toEqual(["© first", "&notit; ; second"]);
    expect(await answer.getByRole("cell").allInnerTexts()).toEqual(["Open", "3"]);
    expect(await getUserMessages(page).innerText()).toBe("Show me **everything** at https://example.test/");
    await checkPage(page, "discuss-markdown");
  });

  it("shows a failure, and checks its status without another model request", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, [{ status: 401 }, "This time it works."]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Tell me a story");
    await getButton(page, "Check status").click();
    await page.getByText("This response failed. It has no receipt for any change.").waitFor();
    await checkPage(page, "discuss-failed");
    expect(await model.getRequests()).toHaveLength(1);
    await getButton(page, "Regenerate").click();
    await expectText(getAssistantMessages(page).last(), "This time it works.");
    expect(await getComposer(page).inputValue()).toBe("");
  });
});
