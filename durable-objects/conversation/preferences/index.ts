import { discussAgent } from "../../../shared/api/core/caller.ts";
import { createInvalidRequestError, requireRevision } from "../../../shared/api/core/errors.ts";
import type { Preferences } from "../../../shared/api/preferences/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { ConversationActor } from "../context.ts";
import { fetchEntitlement, requireEntitlement } from "../entitlement.ts";
import { defineConversationFeature } from "../feature.ts";
import { getPreferences, personalityInstructions, storedPreferences, withAccountTimezone } from "./store.ts";

function savePreferences(conversation: ConversationActor, preferences: Preferences): Preferences {
  storedPreferences.set(conversation, preferences);
  for (const plugin of conversation.plugins) plugin.onPreferencesSaved?.(conversation, preferences);
  return preferences;
}

/**
 * Returns true if the change only disables `_enabled` flags. A member who has lost access may still turn off briefs and
 * notifications.
 */
function isDisableOnlyChange(before: Preferences, after: Preferences): boolean {
  const fields = Object.keys(before) as (keyof Preferences)[];
  const changedFields = fields.filter((field) => String(before[field]) !== String(after[field]));
  return changedFields.length > 0 && changedFields.every((field) => field.endsWith("_enabled") && !after[field]);
}

export const preferencesFeature = defineConversationFeature({
  handlers: {
    async "discuss.preferences.get"(context) {
      const { timezone } = await fetchEntitlement(context);
      return withAccountTimezone(getPreferences(context), timezone);
    },

    async "discuss.preferences.update"(context, { revision, ...changes }) {
      const entitlement = await fetchEntitlement(context);
      return context.transaction(() => {
        const current = withAccountTimezone(getPreferences(context), entitlement.timezone);
        const isTimezoneInherited =
          changes.timezone_inherited ?? (changes.timezone ? false : current.timezone_inherited);
        const next = withAccountTimezone(
          { ...current, ...changes, timezone_inherited: isTimezoneInherited },
          entitlement.timezone,
        );
        if (!isDisableOnlyChange(current, next)) requireEntitlement(entitlement);
        requireRevision("Your set of preferences", current.revision, revision);
        if (next.workday_start === next.workday_end)
          throw createInvalidRequestError("workday_end: Must differ from workday_start");
        return savePreferences(context, {
          ...next,
          revision: revision + 1,
          updated_at: formatTimestamp(context.now()),
        });
      });
    },
  },

  calls: {
    async notifyAccountChanged(conversation) {
      if (!storedPreferences.get(conversation)) return null;
      const { timezone } = await fetchEntitlement(conversation);
      conversation.transaction(() =>
        savePreferences(conversation, withAccountTimezone(getPreferences(conversation), timezone)),
      );
      return null;
    },
  },

  plugins: [
    {
      getTimezone(conversation) {
        const { timezone, timezone_inherited } = getPreferences(conversation);
        return timezone_inherited ? undefined : timezone;
      },
      // The personality preference applies only to Discuss; an Agent has its own instructions.
      listStandingNotes({ conversation, caller }) {
        if (caller.agent?.id !== discussAgent.id) return [];
        const instructions = personalityInstructions[getPreferences(conversation).personality];
        return [{ name: "personality", text: `When you answer as Discuss: ${instructions}` }];
      },
    },
  ],
});
