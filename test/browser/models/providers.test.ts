import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { clickButton, getButton } from "../../support/discuss-page.ts";
import { createModelScript, setUpScriptedModel } from "../../support/model.ts";
import { passingReplies, testToolCall } from "../../support/models/connection-test.ts";

async function selectMenuAction(page, subject, action) {
  await clickButton(page, `Actions for ${subject}`);
  await page.getByRole("menuitem", { name: action }).click();
}

const getField = (dialog, label) => dialog.getByLabel(label, { exact: true });

async function fillFields(dialog, valuesByLabel) {
  for (const [label, value] of Object.entries(valuesByLabel)) await getField(dialog, label).fill(value);
}

async function expectFieldValues(dialog, valuesByLabel) {
  for (const [label, value] of Object.entries(valuesByLabel))
    expect(await getField(dialog, label).inputValue(), label).toBe(value);
}

describeInBrowser("model providers", (app) => {
  async function openFilledDialog(replies) {
    const [owner, script] = await Promise.all([app.createTeam(), createModelScript(replies)]);
    const page = await app.open(owner, "/settings/models");
    await clickButton(page, "Add provider");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Provider").selectOption("OpenAI-compatible");
    const typedValues = { Name: "House", Address: script.baseUrl, "API key": "key", Model: "scripted" };
    await fillFields(dialog, typedValues);
    const listProviders = () => owner.requestOk("GET /api/v1/ai-providers");
    return { page, dialog, script, typedValues, listProviders };
  }

  it("an operator connects Ollama without an API key and sees each connection error", async () => {
    const owner = await app.createTeam();
    const toolsUnsupportedReply = { status: 400, body: { error: { message: "scripted does not support tools" } } };
    const unknownModelReply = { status: 404, when: "typo", repeat: true };
    const script = await createModelScript([unknownModelReply, toolsUnsupportedReply, "OK"]);
    const page = await app.open(owner, "/settings/models");
    await page.getByText("No model is connected").waitFor();
    await checkPage(page, "models-empty");

    await clickButton(page, "Add provider");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Provider").selectOption("Ollama");
    expect(await dialog.getByLabel("API key").count()).toBe(0);
    await dialog.getByLabel("Address").fill(script.baseUrl);
    await clickButton(dialog, "List models");
    await dialog.getByText("2 models found").waitFor();
    await dialog.getByLabel("Model", { exact: true }).fill("typo");
    await clickButton(dialog, "Test connection");
    await dialog.getByText("ollama pull typo").waitFor();
    await dialog.getByLabel("Model", { exact: true }).fill("scripted");
    await clickButton(dialog, "Test connection");
    await dialog.getByText("cannot call tools").waitFor();
    await checkPage(page, "models-dialog");
    await clickButton(dialog, "Save");

    await page.getByText("Default", { exact: true }).waitFor();
    await dialog.waitFor({ state: "detached" });
    await checkPage(page, "models");
    expect(await owner.requestOk("GET /api/v1/ai-providers")).toMatchObject([{ config: { supports_tools: false } }]);
    await selectMenuAction(page, "Ollama", "Delete");
    await clickButton(dialog, "Delete");
    await page.getByText("No model is connected").waitFor();
  });

  it("Save runs the test, keeps the form after a failure, and saves once the test passes", async () => {
    const { page, dialog, script, typedValues, listProviders } = await openFilledDialog([{ status: 404 }]);
    await fillFields(dialog, { Model: "scriptd" });
    await clickButton(dialog, "Save");
    await dialog.getByText("no model named scriptd").waitFor();
    await expectFieldValues(dialog, { ...typedValues, Model: "scriptd" });
    expect(await getField(dialog, "Model").getAttribute("aria-invalid")).toBe("true");
    expect(await listProviders()).toEqual([]);
    await checkPage(page, "models-dialog-failed");

    await script.add(...passingReplies);
    await fillFields(dialog, { Model: "scripted" });
    await clickButton(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await listProviders()).toMatchObject([{ name: "House", default_model: "scripted" }]);
  });

  it("Save anyway stores a provider that failed the test, without another request", async () => {
    const { dialog, script, listProviders } = await openFilledDialog([testToolCall, { status: 400 }]);
    await clickButton(dialog, "Save");
    await dialog.getByText("the step after the tool's result failed").waitFor();
    await clickButton(dialog, "Save anyway");
    await dialog.waitFor({ state: "detached" });
    expect(await listProviders()).toMatchObject([{ name: "House" }]);
    expect(await script.getRequests()).toHaveLength(2);
  });

  it("Save shows that a model called no tool, and the user can keep tools on", async () => {
    const { dialog, listProviders } = await openFilledDialog(["Hello"]);
    await clickButton(dialog, "Save");
    await dialog.getByText("cannot call tools").waitFor();
    expect(await listProviders()).toEqual([]);
    await dialog.getByText("Limits and abilities").click();
    expect(await dialog.getByLabel("It can call tools").isChecked()).toBe(false);
    await dialog.getByLabel("It can call tools").check();
    await clickButton(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await listProviders()).toMatchObject([{ config: { supports_tools: true } }]);
  });

  it("an edit during the test cancels the save", async () => {
    const heldAnswer = { text: passingReplies[1], holdAfter: 0 };
    const { page, dialog, script, listProviders } = await openFilledDialog([testToolCall, heldAnswer]);
    await clickButton(dialog, "Save");
    await script.waitUntilHeld();
    await fillFields(dialog, { Name: "Renamed" });
    await Promise.all([page.waitForResponse(/provider-checks/), script.release()]);
    await script.add(...passingReplies);
    await clickButton(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await listProviders()).toMatchObject([{ name: "Renamed" }]);
  });

  it("changing the provider type keeps what was typed, and a hidden key is not saved", async () => {
    const { page, dialog, script, typedValues, listProviders } = await openFilledDialog(passingReplies);
    await dialog.getByText("Limits and abilities").click();
    const contextWindow = { "Context window, in tokens": "20000" };
    await fillFields(dialog, contextWindow);
    for (const label of ["Workers AI", "Ollama", "Anthropic"]) await dialog.getByLabel("Provider").selectOption(label);
    await expectFieldValues(dialog, { ...typedValues, ...contextWindow });
    await clickButton(dialog, "Test connection");
    await dialog.getByText("Context window: 20,000 tokens").waitFor();
    const getSaveButtonBottom = () =>
      getButton(dialog, "Save").evaluate((button) => button.getBoundingClientRect().bottom);
    const dialogBox = await dialog.boundingBox();
    await expect.poll(getSaveButtonBottom).toBeLessThan(dialogBox.y + dialogBox.height);
    await checkPage(page, "models-dialog-passed");

    await script.add(...passingReplies);
    await dialog.getByLabel("Provider").selectOption("Ollama");
    await clickButton(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await listProviders()).toMatchObject([{ provider: "ollama", secret_id: null }]);
  });

  it("editing a provider runs the test, and keeps tools off where they were turned off", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, passingReplies, { config: { supports_tools: false } });
    const page = await app.open(owner, "/settings/models");
    await selectMenuAction(page, "Scripted", "Edit");
    const dialog = page.getByRole("dialog");
    await fillFields(dialog, { Model: "scripted-small" });
    await clickButton(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await model.getRequests()).toMatchObject([{ model: "scripted-small" }, { model: "scripted-small" }]);
    expect(await owner.requestOk("GET /api/v1/ai-providers")).toMatchObject([
      { default_model: "scripted-small", config: { supports_tools: false } },
    ]);
  });
});
