import { expect } from "vitest";

export const getComposer = (page) => page.getByRole("textbox", { name: "Message", exact: true });

export const getButton = (container, name) => container.getByRole("button", { name, exact: true });

export const clickButton = (container, name) => getButton(container, name).click();

export const getUserMessages = (page) => page.getByRole("log").getByRole("article", { name: "You", exact: true });

export const getAssistantMessages = (page) =>
  page.getByRole("log").getByRole("article", { name: "Discuss", exact: true });

export async function submitMessage(page, text) {
  await getComposer(page).fill(text);
  await getComposer(page).press("Enter");
}

export const expectText = (locator, text) => expect.poll(() => locator.allInnerTexts().then(String)).toContain(text);

export const waitUntilRemoved = (locator) => expect.poll(() => locator.count()).toBe(0);

/** Fills an empty conversation with "Message 1" to "Message {count}", 100 per day. */
export function seedHistory(member, count) {
  const messages = Array.from({ length: count }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `Message ${index + 1}`,
    created_at: new Date(Date.UTC(2025, 0, 1 + Math.floor(index / 100), 9, index % 100)).toISOString(),
  }));
  return member.requestOk("POST W/discuss/import", messages.map((message) => JSON.stringify(message)).join("\n"));
}
