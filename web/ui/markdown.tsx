import MarkdownIt, { type Token } from "markdown-it";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { Link } from "wouter";
import { joinClasses } from "./classes.ts";
import { CodeBlock } from "./copy.tsx";

/** Maps text that is rendered as a link, such as a Task code, to its path. */
export type Mentions = ReadonlyMap<string, string>;

export interface MarkdownLinkOptions {
  mentions?: Mentions;
  /** Returns whether `href` is rendered as a link. By default every safe URL is. */
  isLinkAllowed?(href: string): boolean;
}

interface RenderOptions extends MarkdownLinkOptions {
  isInsideLink?: boolean;
}

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const isExternalUrl = (href: string) => /^(https?:\/\/|mailto:)/i.test(href);

/**
 * Renders a link if `href` is a Workspace path or an HTTP(S) or mailto URL. Otherwise renders `children` as plain text.
 */
export function SafeLink({ href, className, children }: { href: string; className?: string; children: ReactNode }) {
  if (/^\/w\//.test(href)) {
    return (
      <Link href={href} className={className}>
        {children}
      </Link>
    );
  }
  if (!isExternalUrl(href)) return <span className={className}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow" className={className}>
      {children}
    </a>
  );
}

// Children are passed as positional arguments, so streamed text reuses its existing elements without keys.
const createFragment = (nodes: ReactNode[]) => createElement(Fragment, null, ...nodes);

function linkMentions(text: string, mentions: Mentions | undefined): ReactNode {
  if (!mentions?.size) return text;
  const mentionTexts = [...mentions.keys()].sort((a, b) => b.length - a.length);
  const alternation = mentionTexts.map((mentionText) => mentionText.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const segments = text.split(new RegExp(`(?<![\\p{L}\\p{N}-])(${alternation})(?![\\p{L}\\p{N}]|-\\d)`, "u"));
  return createFragment(
    segments.map((segment, index) =>
      index % 2 ? createElement(Link, { href: mentions.get(segment) as string }, segment) : segment,
    ),
  );
}

/** A disallowed external URL is rendered as plain text, so the reader can still inspect and copy it. */
function renderLink(token: Token, label: ReactNode, { isLinkAllowed }: RenderOptions): ReactNode {
  const href = String(token.attrGet("href"));
  if (isLinkAllowed?.(href) !== false) return <SafeLink href={href}>{label}</SafeLink>;
  return token.info !== "auto" && isExternalUrl(href) ? createFragment([label, ` (${href})`]) : label;
}

function renderImage(token: Token, { isInsideLink }: RenderOptions): ReactNode {
  const [src, label] = [String(token.attrGet("src")), token.content || "Image"];
  return isInsideLink || !isExternalUrl(src) ? label : <SafeLink href={src}>{label}</SafeLink>;
}

function renderContainer(token: Token, children: ReactNode, options: RenderOptions): ReactNode {
  if (token.hidden) return children;
  if (token.tag === "a") return renderLink(token, children, options);
  if (token.tag === "table") {
    return (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard scrolling requires focus
      <div tabIndex={0} className="overflow-x-auto">
        <table>{children}</table>
      </div>
    );
  }
  // Shifts headings down two levels, because the page and its sections use h1 and h2.
  const tag = token.tag.replace(/^h(\d)$/, (_, level) => `h${Math.min(6, Number(level) + 2)}`);
  const textAlign = String(token.attrGet("style")).match(/right|center/)?.[0];
  return createElement(tag, { start: token.attrGet("start"), style: textAlign && { textAlign } }, children);
}

function renderLeaf(token: Token, options: RenderOptions): ReactNode {
  switch (token.type) {
    case "inline":
      return renderUntilClose((token.children ?? []).values(), options);
    case "fence":
    case "code_block":
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={token.info.trim().split(" ")[0]} />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "image":
      return renderImage(token, options);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return linkMentions(token.content, options.mentions);
  }
}

function renderUntilClose(tokens: Iterator<Token>, options: RenderOptions): ReactNode {
  const nodes: ReactNode[] = [];
  for (let token = tokens.next().value; token && token.nesting !== -1; token = tokens.next().value) {
    const childOptions = token.tag === "a" ? { isInsideLink: true } : options;
    nodes.push(
      token.nesting
        ? renderContainer(token, renderUntilClose(tokens, childOptions), options)
        : renderLeaf(token, options),
    );
  }
  return createFragment(nodes);
}

/** Builds React elements from the parser's tokens, so `text` is never treated as HTML. Images are rendered as links. */
export const Markdown = memo(
  ({ text, className, ...options }: MarkdownLinkOptions & { text: string; className?: string }) => (
    <div dir="auto" className={joinClasses("prose", className)}>
      {renderUntilClose(parser.parse(text, {}).values(), options)}
    </div>
  ),
);
