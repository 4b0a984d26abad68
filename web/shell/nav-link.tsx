import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { scrollIntoView } from "../ui/scroll-into-view.ts";

export const navItemClasses =
  "flex h-9 w-full items-center gap-2.5 rounded-lg px-2.5 font-medium text-muted -outline-offset-2 hover:bg-hover hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink md:h-8";

/**
 * `scrollIntoView` also moves the starting point of Tab navigation, so it is called only for a link below the viewport.
 */
function scrollIntoViewIfBelowViewport(link: HTMLElement | null) {
  if (link && link.getBoundingClientRect().bottom > innerHeight) scrollIntoView(link);
}

interface NavLinkProps {
  href: string;
  label: string;
  icon?: LucideIcon;
  /** If true, only `href` itself marks the link as current. By default its subpaths do too. */
  exact?: boolean;
  children?: ReactNode;
}

export function NavLink({ href, label, icon: Icon, exact, children }: NavLinkProps) {
  const [path] = useLocation();
  const isCurrent = path === href || (!exact && path.startsWith(`${href}/`));
  return (
    <Link
      ref={isCurrent ? scrollIntoViewIfBelowViewport : undefined}
      href={href}
      aria-current={isCurrent ? "page" : undefined}
      className={navItemClasses}
    >
      {Icon && <Icon />}
      <span className="min-w-0 flex-1 truncate">{label}</span>
      {children}
    </Link>
  );
}

export function NavGroup({ label, action, children }: { label: string; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="mt-4 grid grid-cols-1 gap-px">
      <div className="flex h-7 items-center justify-between ps-2.5 font-medium text-muted text-xs">
        {label}
        {action}
      </div>
      {children}
    </div>
  );
}
