const MARKDOWN_CODE_PATTERN = /```[\s\S]*?(?:```|$)|`[^`\n]*`/g;
const WORD_CHARACTER_PATTERN = /[\p{L}\p{N}_]/u;
const MAX_MENTION_CHARS = 200;

const normalizeMentionText = (text: string) => text.normalize("NFC").toLowerCase();

/**
 * Returns the `people` that the Markdown `text` mentions as `@Full Name`, or as `@First` if only one person has that
 * first name. The longest matching name wins. Code spans, code blocks and e-mail addresses are ignored.
 */
export function findMentionedPeople<Person extends { name: string }>(
  text: string,
  people: readonly Person[],
): Person[] {
  const peopleByName = Map.groupBy(people, (person) => normalizeMentionText(person.name));
  for (const [firstName, matchingPeople] of Map.groupBy(
    people,
    (person) => normalizeMentionText(person.name).split(" ")[0] ?? "",
  )) {
    if (matchingPeople.length === 1 && !peopleByName.has(firstName)) peopleByName.set(firstName, matchingPeople);
  }
  const nameLengths = [...new Set([...peopleByName.keys()].map((name) => name.length))].sort((a, b) => b - a);
  const textWithoutCode = normalizeMentionText(text).replace(MARKDOWN_CODE_PATTERN, " ");
  const mentionedPeople = [...textWithoutCode.matchAll(/(?<![\p{L}\p{N}_\\/@])@(?=\S)/gu)].flatMap(({ index }) => {
    const followingText = textWithoutCode.slice(index + 1, index + 2 + MAX_MENTION_CHARS);
    const length = nameLengths.find(
      (length) =>
        !WORD_CHARACTER_PATTERN.test(followingText.charAt(length)) && peopleByName.has(followingText.slice(0, length)),
    );
    return peopleByName.get(followingText.slice(0, length ?? 0)) ?? [];
  });
  return [...new Set(mentionedPeople)];
}
