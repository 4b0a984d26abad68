import type { ActionReview } from "../../api/capabilities/schemas.ts";
import { itemLimits } from "../../api/items/limits.ts";
import type { ChatAction } from "../../api/items/operations.ts";
import type { ResourceRef } from "../../api/items/schemas.ts";
import { takeCodePoints } from "../../utilities/text.ts";
import { type ItemAction, resolveActionTarget } from "./actions.ts";
import type { ItemRequestContext } from "./request-context.ts";
import { requireMessageAuthor, requireMutableRevision } from "./rules.ts";

const sentences: Record<ActionReview["locale"], Record<ChatAction, ActionReview["sentence"]>> = {
  en: {
    "chat.discussion.post": {
      action: "Post in the discussion of {item}",
      running: "Posting in the discussion of {item}",
      done: "Posted in the discussion of {item}",
      confirm: "Post",
      decline: "Don't post",
    },
    "chat.message.edit": {
      action: "Edit your message on {item}",
      running: "Editing your message on {item}",
      done: "Edited your message on {item}",
      confirm: "Save",
      decline: "Keep as it is",
    },
    "chat.message.delete": {
      action: "Delete your message on {item}",
      running: "Deleting your message on {item}",
      done: "Deleted your message on {item}",
      confirm: "Delete",
      decline: "Keep",
    },
  },
  de: {
    "chat.discussion.post": {
      action: "In der Diskussion zu {item} schreiben",
      running: "Nachricht zu {item} wird gesendet",
      done: "Nachricht zu {item} gesendet",
      confirm: "Senden",
      decline: "Nicht senden",
    },
    "chat.message.edit": {
      action: "Deine Nachricht zu {item} bearbeiten",
      running: "Deine Nachricht zu {item} wird bearbeitet",
      done: "Deine Nachricht zu {item} wurde bearbeitet",
      confirm: "Speichern",
      decline: "Nicht ändern",
    },
    "chat.message.delete": {
      action: "Deine Nachricht zu {item} löschen",
      running: "Deine Nachricht zu {item} wird gelöscht",
      done: "Deine Nachricht zu {item} wurde gelöscht",
      confirm: "Löschen",
      decline: "Behalten",
    },
  },
};

/** Control characters, including bidirectional overrides, could change what a review card appears to say. */
const sanitizeTitle = (title: string) =>
  takeCodePoints(title.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, " "), itemLimits.reviewTitleChars);

export const formatActionSentence = (name: ChatAction, tense: "action" | "done", title: string) =>
  sentences.en[name][tense].replace("{item}", () => sanitizeTitle(title));

/** A type contains no colon, so the first colon separates the type from the id. */
export const formatContainerScope = (container: ResourceRef) => `${container.type}:${container.id}`;

export const parseContainerScope = (scope: string): ResourceRef => ({
  type: scope.slice(0, scope.indexOf(":")),
  id: scope.slice(scope.indexOf(":") + 1),
});

/** Describes what `action` would do, after the same checks as running it. The message body is never truncated. */
export async function reviewItemAction(itemContext: ItemRequestContext, action: ItemAction) {
  const { access, storedMessage } = await resolveActionTarget(itemContext, action);
  const { item } = access;
  const locale = /^de\b/i.test(itemContext.locale) ? "de" : "en";
  const title = sanitizeTitle(item.title);
  const body = "body" in action.input ? action.input.body : (storedMessage?.message.body ?? "");
  const review: ActionReview = {
    locale,
    sentence: sentences[locale][action.name],
    slots: { item: { kind: "object", title, ref: item.ref } },
    content: { kind: "page", title, body, format: "plain" },
  };
  if (storedMessage && "revision" in action.input) {
    requireMessageAuthor(storedMessage.message, access.author.id);
    requireMutableRevision(storedMessage.message, storedMessage.isMutable, action.input.revision);
    review.content.baseRevision = action.input.revision;
  } else {
    review.reach = "shared";
    review.scope = formatContainerScope(item.container.ref);
  }
  return { access, review };
}
