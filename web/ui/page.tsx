import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect } from "react";
import { Link } from "wouter";
import { joinClasses } from "./classes.ts";

/** The node rendered before a page's title. On small screens it is the button that opens the navigation drawer. */
export const HeaderPrefixContext = createContext<ReactNode>(null);

function useDocumentTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Colloquy`;
  }, [title]);
}

const widthClasses = {
  narrow: "mx-auto grid w-full max-w-3xl grid-cols-1 content-start gap-8 px-4 py-6 md:px-8 md:py-8",
  wide: "mx-auto grid w-full max-w-6xl grid-cols-1 content-start gap-6 px-4 py-6 md:px-8",
  full: "flex h-full flex-col",
};

interface PageProps {
  title: string;
  /** The parent page, shown as a breadcrumb. */
  parent?: { label: string; href: string };
  actions?: ReactNode;
  /** A second row under the header, for tabs and filters. */
  toolbar?: ReactNode;
  /** `full` has no padding and fills the height, for boards and transcripts. */
  width?: keyof typeof widthClasses;
  children: ReactNode;
}

/** Layout for every page inside a Workspace, including settings. Renders the page's `h1`. */
export function Page({ title, parent, actions, toolbar, width = "narrow", children }: PageProps) {
  useDocumentTitle(title);
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-1.5 border-b px-2 md:ps-5 md:pe-3">
        {useContext(HeaderPrefixContext)}
        {parent && (
          <>
            <Link href={parent.href} className="max-w-[30%] shrink-0 truncate rounded text-muted hover:text-ink">
              {parent.label}
            </Link>
            <ChevronRight className="size-3.5 text-muted" />
          </>
        )}
        <h1 className="min-w-0 flex-1 truncate font-medium">{title}</h1>
        <div className="flex shrink-0 items-center gap-1.5">{actions}</div>
      </header>
      {toolbar && <div className="flex flex-wrap items-center gap-2 border-b px-3 py-2 md:px-4">{toolbar}</div>}
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <div className={widthClasses[width]}>{children}</div>
      </div>
    </>
  );
}

interface TitledContentProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: TitledContentProps & { actions?: ReactNode }) {
  return (
    <section className="grid grid-cols-1 content-start gap-3">
      <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-56">
          <h2 className="font-semibold text-[15px] tracking-tight">{title}</h2>
          {description && <p className="mt-0.5 text-pretty text-[13px] text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export const Card = ({ className, children }: { className?: string; children: ReactNode }) => (
  <div className={joinClasses("min-w-0 rounded-xl border bg-raised p-4 shadow-card", className)}>{children}</div>
);

export const Logo = ({ className = "size-6" }: { className?: string }) => (
  <img src="/icon.svg" alt="" className={joinClasses("shrink-0", className)} />
);

/** A page outside any Workspace, such as sign-in. */
export function CenteredPage({ title, description, children }: TitledContentProps) {
  useDocumentTitle(title);
  return (
    <main className="grid min-h-dvh place-items-center px-4 py-10">
      <div className="w-full max-w-sm">
        <Logo className="mx-auto size-10" />
        <h1 className="mt-5 text-center font-semibold text-xl tracking-tight">{title}</h1>
        {description && <p className="mt-1.5 text-balance text-center text-muted">{description}</p>}
        <div className="mt-6 grid grid-cols-1 gap-4 rounded-2xl border bg-surface p-6 shadow-card">{children}</div>
      </div>
    </main>
  );
}
