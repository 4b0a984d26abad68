/**
 * Replaces the `entities` package for markdown-it, because the browser's HTML parser already has that 15 KB entity
 * table. Decodes one `reference`, such as `&copy;`, and returns it unchanged if the name is unknown.
 */
export function decodeHTMLStrict(reference: string): string {
  const { textContent } = new DOMParser().parseFromString(`<body>${reference}`, "text/html").body;
  // HTML also decodes a known prefix of an unknown name, as in `&notit;`. Markdown does not.
  return /.;$/.test(textContent) ? reference : textContent;
}
