import { type LucideIcon, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { joinClasses, type Tone, toneClasses } from "./classes.ts";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, children }: BadgeProps) {
  const classes = "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 font-medium text-xs";
  return (
    <span className={joinClasses(classes, toneClasses[tone])}>
      {Icon && <Icon className="size-3" />}
      {children}
    </span>
  );
}

/** Renders nothing if `value` is zero or undefined. */
export function UnreadCount({ value }: { value: number | undefined }) {
  if (!value) return null;
  return (
    <span className="min-w-4.5 rounded-full bg-accent-solid px-1.5 text-center font-medium text-[11px] text-white leading-4.5">
      {value > 99 ? "99+" : value}
      <span className="sr-only"> unread</span>
    </span>
  );
}

interface ChipProps {
  icon?: LucideIcon;
  label: string;
  href?: string | null;
  onRemove?(): void;
}

/** A compact label for an attached item, such as a reference or a file. */
export function Chip({ icon: Icon, label, href, onRemove }: ChipProps) {
  return (
    <span
      title={label}
      className="inline-flex h-7 w-fit max-w-64 items-center gap-1.5 rounded-lg border bg-raised px-2 text-[13px]"
    >
      {Icon && <Icon className="size-3.5 text-muted" />}
      {href ? (
        <Link href={href} className="truncate rounded hover:underline">
          {label}
        </Link>
      ) : (
        <span className="truncate">{label}</span>
      )}
      {onRemove && (
        <button
          type="button"
          aria-label={`Remove ${label}`}
          onClick={onRemove}
          className="-me-1.5 grid size-6 shrink-0 place-items-center rounded-md text-muted hover:bg-hover"
        >
          <X className="size-3.5" />
        </button>
      )}
    </span>
  );
}

const avatarSizes = { sm: "size-5 text-[9px]", md: "size-7 text-[11px]", lg: "size-9 text-[13px]" };

interface AvatarProps {
  name: string;
  size?: keyof typeof avatarSizes;
  /** Renders a square instead of a circle. Used for Workspaces and Agents. */
  square?: boolean;
}

export function Avatar({ name, size = "md", square }: AvatarProps) {
  const words = name
    .trim()
    .split(/\s+/)
    .slice(0, square ? 1 : 2);
  const hue = [...name].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 360, 0);
  return (
    <span
      role="img"
      aria-label={name}
      title={name}
      data-initials={words.map((word) => [...word][0]).join("")}
      style={{ background: `oklch(0.5 0.11 ${hue})` }}
      className={joinClasses(
        "inline-grid shrink-0 place-items-center font-semibold text-white uppercase before:content-[attr(data-initials)]",
        square ? "rounded-md" : "rounded-full",
        avatarSizes[size],
      )}
    />
  );
}

export const Kbd = ({ children }: { children: ReactNode }) => (
  <kbd className="rounded border px-1 font-sans text-[11px] text-muted leading-4">{children}</kbd>
);
