import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";
import { Button } from "./button.tsx";
import { joinClasses } from "./classes.ts";
import { Notice } from "./states.tsx";

const FieldContext = createContext<Pick<ComponentProps<"input">, "id" | "aria-describedby" | "aria-invalid">>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const helpText = error || hint;
  return (
    <div className={joinClasses("grid min-w-0 content-start gap-1.5", className)}>
      <label htmlFor={id} className="font-medium text-[13px]">
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": helpText ? `${id}-note` : undefined, "aria-invalid": !!error }}>
        {children}
      </FieldContext>
      {helpText && (
        <p id={`${id}-note`} className={joinClasses("text-xs", error ? "text-danger" : "text-muted")}>
          {helpText}
        </p>
      )}
    </div>
  );
}

// Mobile browsers zoom in on a focused field whose font size is below 16 px.
const controlClasses =
  "w-full min-w-0 rounded-lg border border-line-strong bg-surface px-2.5 text-base shadow-card -outline-offset-1 disabled:opacity-60 aria-invalid:border-danger sm:text-sm";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input className={joinClasses(controlClasses, "h-8.5", className)} {...useContext(FieldContext)} {...props} />;
}

/** A text area whose height grows with its content. */
export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  const classes = joinClasses(controlClasses, "field-sizing-content max-h-[60dvh] min-h-20 py-2", className);
  return <textarea className={classes} {...useContext(FieldContext)} {...props} />;
}

/** A native `<select>`, with `SelectOptions` or `<option>` children. */
export function Select({ className, ...props }: ComponentProps<"select">) {
  return (
    <span className={joinClasses("relative block min-w-0", className)}>
      <select
        className={joinClasses(controlClasses, "h-8.5 appearance-none truncate pe-8")}
        {...useContext(FieldContext)}
        {...props}
      />
      <ChevronDown className="pointer-events-none absolute inset-y-0 end-2.5 my-auto text-muted" />
    </span>
  );
}

type OptionList = readonly (string | { id: string; name: string } | { id: string; label: string })[];

/**
 * Renders a `Select`'s options from `items`: strings, objects with an `id` and a `name` or `label`, or a record of
 * labels by value.
 */
export function SelectOptions({ items = [] }: { items: OptionList | Record<string, string> | undefined }) {
  const toValueLabelPair = (item: OptionList[number]) =>
    typeof item === "string" ? [item, item] : [item.id, "name" in item ? item.name : item.label];
  const pairs = Array.isArray(items) ? items.map(toValueLabelPair) : Object.entries(items as Record<string, string>);
  return pairs.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

/** Returns a copy of `items` with `item` removed if present, otherwise appended. */
export const toggleItem = <Item,>(items: Item[], item: Item) =>
  items.includes(item) ? items.filter((otherItem) => otherItem !== item) : [...items, item];

type CheckboxProps = ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode };

/** A labelled checkbox. Pass `type="radio"` to render a radio button. */
export function Checkbox({ label, hint, className, ...props }: CheckboxProps) {
  return (
    <label className={joinClasses("flex items-start gap-2.5 has-disabled:opacity-60", className)}>
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent-solid" {...props} />
      <span className="wrap-anywhere min-w-0">
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}

/** A checkbox styled as an on/off switch. */
export function Switch({ label, hint, className, ...props }: CheckboxProps) {
  return (
    <label className={joinClasses("flex items-center justify-between gap-4", className)}>
      <span className="min-w-0">
        <span className="font-medium">{label}</span>
        {hint && <span className="block text-[13px] text-muted">{hint}</span>}
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-checked={props.checked}
        className="h-5 w-9 shrink-0 cursor-pointer appearance-none rounded-full bg-line-strong p-0.5 before:block before:size-4 before:rounded-full before:bg-white before:shadow-card before:transition-transform checked:bg-accent-solid checked:before:translate-x-4 disabled:opacity-50"
        {...props}
      />
    </label>
  );
}

/** The fields of a `useWrite` result that `Form` reads. */
export interface MutationState {
  isPending: boolean;
  error: Error | null;
}

interface FormProps<Name extends string> {
  /** Receives the named controls' values. An unchecked checkbox is absent; use `data.getAll` for a repeated name. */
  onSubmit(values: Record<Name, string>, data: FormData): void;
  /** The result of `useWrite`. Its error is displayed, and submission is blocked while it is pending. */
  mutation?: MutationState;
  /** The submit button's label. Without it, supply your own `<Button type="submit">`. */
  submitLabel?: string;
  onCancel?(): void;
  className?: string;
  children: ReactNode;
}

export function Form<Name extends string>({
  onSubmit,
  mutation,
  submitLabel,
  onCancel,
  className,
  children,
}: FormProps<Name>) {
  return (
    <form
      className={joinClasses("grid gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles a submit event through a dialog's portal to any form that rendered the dialog.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        if (!mutation?.isPending) onSubmit(Object.fromEntries(data) as Record<Name, string>, data);
      }}
    >
      {children}
      {mutation?.error && <Notice tone="danger">{mutation.error.message}</Notice>}
      {submitLabel && (
        <div className="flex justify-end gap-2">
          {onCancel && <Button onClick={onCancel}>Cancel</Button>}
          <Button type="submit" variant="primary" busy={mutation?.isPending}>
            {submitLabel}
          </Button>
        </div>
      )}
    </form>
  );
}
