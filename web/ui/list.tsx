import type { ReactNode } from "react";
import { Link } from "wouter";
import { joinClasses } from "./classes.ts";

export const List = ({ label, children }: { label?: string; children: ReactNode }) => (
  <ul aria-label={label} className="divide-y overflow-hidden rounded-xl border bg-raised shadow-card">
    {children}
  </ul>
);

interface RowProps {
  title: ReactNode;
  description?: ReactNode;
  /** An icon or avatar. */
  leading?: ReactNode;
  /** Makes the whole row a link. Controls in `children` remain clickable. */
  href?: string;
  onClick?(): void;
  /** Badges and controls at the row's end. */
  children?: ReactNode;
}

export function Row({ title, description, leading, href, onClick, children }: RowProps) {
  const stretchedLinkClasses =
    "text-start outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2";
  return (
    <li
      className={joinClasses(
        "relative flex min-h-12 items-center gap-3 px-4 py-2.5",
        (href || onClick) && "hover:bg-subtle",
      )}
    >
      {leading && <span className="flex shrink-0 text-muted">{leading}</span>}
      <div className="wrap-anywhere min-w-0 flex-1">
        <div className="font-medium">
          {href ? (
            <Link href={href} onClick={onClick} className={stretchedLinkClasses}>
              {title}
            </Link>
          ) : onClick ? (
            <button type="button" onClick={onClick} className={stretchedLinkClasses}>
              {title}
            </button>
          ) : (
            title
          )}
        </div>
        {description && <div className="text-pretty text-[13px] text-muted">{description}</div>}
      </div>
      {children && (
        <div className="flex max-w-[55%] flex-wrap items-center justify-end gap-2 [&_:is(a,button,input,select)]:relative">
          {children}
        </div>
      )}
    </li>
  );
}

interface DataTableProps<Item> {
  label: string;
  items: readonly Item[];
  getKey(item: Item): string;
  /** Use `className: "max-sm:hidden"` to hide a column on narrow screens, or `"text-end"` to align numbers. */
  columns: { header: string; cell(item: Item): ReactNode; className?: string }[];
}

export function DataTable<Item>({ label, items, getKey, columns }: DataTableProps<Item>) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard scrolling requires focus
    <section aria-label={label} tabIndex={0} className="overflow-x-auto rounded-xl border bg-raised shadow-card">
      <table className="w-full text-start tabular-nums">
        <thead>
          <tr className="text-muted text-xs">
            {columns.map(({ header, className }) => (
              <th key={header} className={joinClasses("px-4 py-2 font-medium", className)}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={getKey(item)} className="border-t">
              {columns.map(({ header, cell, className }) => (
                <td key={header} className={joinClasses("px-4 py-2.5", className)}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

interface TabsProps<Value> {
  label: string;
  value: Value;
  onChange(value: Value): void;
  options: readonly { value: Value; label: ReactNode }[];
}

/** Switches between views of the same data, such as list and board. */
export function Tabs<Value extends string>({ label, value, onChange, options }: TabsProps<Value>) {
  return (
    <fieldset aria-label={label} className="flex w-fit min-w-0 flex-wrap gap-0.5 rounded-lg bg-subtle p-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="flex h-6.5 items-center gap-1.5 rounded-md px-2.5 font-medium text-[13px] text-muted hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-card aria-pressed:ring aria-pressed:ring-line"
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
