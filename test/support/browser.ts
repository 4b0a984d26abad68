import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { createRemoteTeam } from "./remote-team.ts";
import { startTestServer } from "./server.ts";

const candidatePaths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name)),
);

const browserPath = (process.env.CHROMIUM_PATH ? [process.env.CHROMIUM_PATH] : candidatePaths).find(existsSync);

export const viewports = { desktop: { width: 1280, height: 800 }, phone: { width: 375, height: 740 } };

/**
 * Defines a suite with one real server and one Chromium instance. `defineTests` receives `app`, whose `server` and
 * `browser` are set once the tests run. A test fails if a page throws or violates the Content-Security-Policy.
 * `settings` may be an async function.
 */
export function describeInBrowser(name, defineTests, { settings = {}, browserArgs = [] } = {}) {
  if (!browserPath && !process.env.REQUIRE_BROWSER) {
    process.stderr.write(`Skipped the browser tests "${name}": install Chromium, or set CHROMIUM_PATH.\n`);
    return describe.skip(name, () => defineTests({}));
  }
  const contexts = [];
  const pageErrors = [];
  const app = {
    server: undefined,
    browser: undefined,
    createTeam: (options = undefined) => createRemoteTeam(app.server, options),

    /** Opens a signed-out page at `path` in a new browser context. `options` are Playwright context options. */
    async visit(path, options = {}, cookies = []) {
      const defaults = { viewport: viewports.desktop, locale: "en-GB", timezoneId: "UTC", reducedMotion: "reduce" };
      const { beforeLoad, ...contextOptions } = options;
      const context = await app.browser.newContext({ baseURL: app.server.url, ...defaults, ...contextOptions });
      contexts.push(context);
      context.setDefaultTimeout(20_000);
      context.on("weberror", (failure) => pageErrors.push(failure.error().stack));
      context.on(
        "console",
        (consoleMessage) =>
          /Content.Security.Policy/.test(consoleMessage.text()) && pageErrors.push(consoleMessage.text()),
      );
      await context.addCookies(cookies);
      const page = await context.newPage();
      await beforeLoad?.(page);
      await page.goto(path);
      return page;
    },

    /**
     * Opens a page signed in as `member`, at `path` within their Workspace. `options.beforeLoad(page)` runs before the
     * first load.
     */
    open(member, path = "", options = {}) {
      const cookies = member.session.headers.Cookie.split("; ").map((cookie) => {
        const [, name, value] = cookie.match(/^([^=]+)=(.*)$/);
        return { name, value, url: app.server.url };
      });
      return app.visit(`/w/${member.workspaceId}${path}`, options, cookies);
    },
  };

  describe(name, () => {
    beforeAll(async () => {
      if (!browserPath) throw new Error("REQUIRE_BROWSER is set, but Chromium was not found.");
      app.server = await startTestServer(typeof settings === "function" ? await settings() : settings);
      app.browser = await chromium.launch({ executablePath: browserPath, args: browserArgs });
    });
    afterEach(async () => {
      await Promise.all(contexts.splice(0).map((context) => context.close()));
      expect(pageErrors.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      await app.browser?.close();
      await app.server?.stop();
    });
    defineTests(app);
  });
}

/** Waits until the page has a heading and nothing on it is loading. */
export async function waitUntilLoaded(page) {
  await page.locator("h1").first().waitFor({ state: "attached" });
  await expect.poll(() => page.getByRole("status", { name: "Loading", exact: true }).count()).toBe(0);
}

async function getSeriousViolations(page) {
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}

/**
 * Asserts that the page has no serious axe violation and no horizontal scrolling, in both themes and both viewports. If
 * SCREENSHOTS names a directory, saves `{name}-{viewport}-{theme}.png` there.
 */
export async function checkPage(page, name) {
  const originalViewport = page.viewportSize();
  const directory = process.env.SCREENSHOTS;
  if (directory) mkdirSync(directory, { recursive: true });
  await waitUntilLoaded(page);
  await page.evaluate(axe.source);
  const violations = [];
  for (const [viewportName, viewport] of Object.entries(viewports)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      if (directory) await page.screenshot({ path: join(directory, `${name}-${viewportName}-${colorScheme}.png`) });
      // Colours depend only on the theme and structure only on the viewport, so two of the four combinations cover
      // both.
      if ((viewportName === "phone") === (colorScheme === "dark"))
        violations.push(...(await getSeriousViolations(page)));
    }
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) {
      violations.push(`The page scrolls horizontally in the ${viewportName} viewport`);
    }
  }
  await page.setViewportSize(originalViewport);
  expect(violations, name).toEqual([]);
}
