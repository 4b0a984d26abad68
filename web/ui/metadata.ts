/** Joins `values` into one line, separated by middle dots. Falsy values are omitted. */
export const joinMetadata = (values: (string | false | null | undefined)[]) => values.filter(Boolean).join(" · ");
