/** Prevents untrusted text from moving the cursor, changing the window title or writing to the clipboard. */
export const stripControlCharacters = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, "");

/** Writes to stderr, so that stdout contains only the result. */
export const printStatus = (text: string) => console.error(stripControlCharacters(text));

/** Also escapes DEL and the C1 control characters, because `JSON.stringify` escapes only C0. */
export const printJson = (value: unknown) =>
  console.log(
    JSON.stringify(value, null, 2).replace(
      /[\x7f-\x9f]/g,
      (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
    ),
  );
