import { expect, it } from "vitest";
import { checkPage, describeInBrowser, waitUntilLoaded } from "../../support/browser.ts";
import { createPanelFixture } from "../../support/panels.ts";

const features = Object.values(
  import.meta.glob("../../../web/features/*/index.tsx", { eager: true, import: "default" }),
);
const workspacePaths = features.flatMap(({ pages = [], settings = [] }) => [
  ...pages.map(({ path }) => path),
  ...settings.map(({ page }) => `/settings/${page}`),
]);
const publicPaths = features.flatMap(({ publicPages = [] }) => publicPages.map(({ path }) => path));
const toScreenshotName = (pattern) => `page${pattern.replace(/\W+/g, "-")}`;

/** Creates a Workspace with one record of each kind, and a concrete path for each route that takes parameters. */
async function createPageFixture(app) {
  const owner = await app.createTeam({ sampleData: true });
  const { panel, startPanelRun: run } = await createPanelFixture(owner, [
    { text: "Kafka suits us if we need replay.", repeat: true },
  ]);
  const [document] = (await owner.requestOk("GET W/documents")).items;
  const postWithIdempotencyKey = (route, body) => owner.requestOk(route, body, { key: crypto.randomUUID() });
  const operations = [{ tool: "task_update", task_id: "ASG-2", priority: "low" }];
  const pathsByPattern = {
    "/tasks/:code": "/tasks/ASG-1",
    "/projects/:key": "/projects/ASG",
    "/projects/:key/settings": "/projects/ASG/settings",
    "/documents/:id": `/documents/${document.id}`,
    "/proposals/:id": `/proposals/${(await postWithIdempotencyKey("POST W/change-sets", { operations })).id}`,
    "/evidence/:id": `/evidence/${(await postWithIdempotencyKey("POST W/evidence-collections/gather", { query: "launch" })).id}`,
    "/panels/:id": `/panels/${panel.id}`,
    "/panels/:id/edit": `/panels/${panel.id}/edit`,
    "/panels/runs/:id": `/panels/runs/${(await run()).id}`,
    "/items/container": `/items/container?type=tasks.project&id=${(await owner.requestOk("GET W/projects/ASG")).id}`,
    "/items/item": "/items/item?type=tasks.task&id=ASG-1",
    "/search": "/search?q=launch",
  };
  return { owner, pathsByPattern };
}

describeInBrowser("every registered page passes axe in both themes and at both widths", (app) => {
  let fixturePromise: ReturnType<typeof createPageFixture> | undefined;

  it.each(workspacePaths)("%s", async (pattern) => {
    fixturePromise ??= createPageFixture(app);
    const { owner, pathsByPattern } = await fixturePromise;
    const path = pathsByPattern[pattern] ?? pattern;
    expect(path, `Add a path for "${pattern}" in createPageFixture()`).not.toContain(":");
    const page = await app.open(owner, path);
    await waitUntilLoaded(page);
    expect(await page.getByRole("main").innerText()).not.toMatch(/Not found|could not be (loaded|shown)/);
    await checkPage(page, toScreenshotName(pattern));
  });

  it.each(publicPaths)("%s, signed out", async (path) => checkPage(await app.visit(path), toScreenshotName(path)));
});
