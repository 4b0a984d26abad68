import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";
import { joinClasses } from "./classes.ts";

const variantClasses = {
  primary: "bg-accent-solid text-white shadow-card hover:brightness-95",
  secondary: "border border-line-strong bg-raised shadow-card hover:bg-subtle",
  ghost: "text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover aria-pressed:bg-hover aria-pressed:text-ink",
  danger: "bg-danger-solid text-white shadow-card hover:brightness-95",
};

interface ButtonStyleProps {
  variant?: keyof typeof variantClasses;
  size?: "sm" | "md";
  icon?: LucideIcon;
  className?: string;
}

const baseClasses =
  "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg font-medium whitespace-nowrap select-none disabled:opacity-50";

export const getButtonClasses = ({ variant = "secondary", size = "md", className }: ButtonStyleProps = {}) =>
  joinClasses(
    baseClasses,
    variantClasses[variant],
    size === "sm" ? "h-7 px-2.5 text-[13px]" : "h-8.5 px-3 text-sm",
    className,
  );

type ButtonProps = ComponentProps<"button"> & ButtonStyleProps & { busy?: boolean };

/** While `busy`, the button ignores clicks but keeps focus, which a disabled button would lose. */
export function Button({ variant, size, icon: Icon, className, busy, children, onClick, ...props }: ButtonProps) {
  return (
    <button
      type="button"
      className={getButtonClasses({ variant, size, className })}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...props}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** Navigates to a page of the app. For a download, use `getButtonClasses()` on a plain anchor. */
export function ButtonLink({
  href,
  icon: Icon,
  children,
  ...styleProps
}: ButtonStyleProps & { href: string; children: ReactNode }) {
  return (
    <Link href={href} className={getButtonClasses(styleProps)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

type IconButtonProps = ComponentProps<"button"> & ButtonStyleProps & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, variant = "ghost", size, className, ...props }: IconButtonProps) {
  const classes = joinClasses(baseClasses, variantClasses[variant], size === "sm" ? "size-7" : "size-8.5", className);
  return (
    <button type="button" aria-label={label} title={label} className={classes} {...props}>
      <Icon />
    </button>
  );
}
