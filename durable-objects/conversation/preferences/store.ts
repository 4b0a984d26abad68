import type { Preferences } from "../../../shared/api/preferences/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";

const defaultPreferences: Preferences = {
  timezone: "UTC",
  timezone_inherited: true,
  workday_start: "09:00",
  workday_end: "17:00",
  workweek: [1, 2, 3, 4, 5],
  start_day_enabled: false,
  end_day_enabled: false,
  end_week_enabled: false,
  push_enabled: false,
  personality: "professional",
  voice_mode: "dictation",
  spoken_response_mode: "full",
  confirmation_level: "standard",
  revision: 1,
  updated_at: formatTimestamp(0),
};

/**
 * If `timezone_inherited` is set, `timezone` caches the account's last known timezone, which is used to schedule
 * ceremonies.
 */
export const storedPreferences = defineStoredValue<Preferences>("preferences");

export const getPreferences = (conversation: Actor) => storedPreferences.get(conversation) ?? defaultPreferences;

export const withAccountTimezone = (preferences: Preferences, timezone: string): Preferences =>
  preferences.timezone_inherited ? { ...preferences, timezone } : preferences;

/** The tone instruction for each personality. It affects neither facts nor permissions. */
export const personalityInstructions: Record<Preferences["personality"], string> = {
  concise: "Word things as briefly as you can, with no pleasantries.",
  friendly: "Word things warmly and encouragingly.",
  professional: "Word things plainly and courteously.",
  grumpy: "Word things with dry, grudging humour, while staying accurate, helpful and never insulting.",
};
