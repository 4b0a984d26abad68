import { Pencil } from "lucide-react";
import { useState } from "react";
import { workLimits } from "../../../shared/api/work/limits.ts";
import {
  Button,
  createEnterKeyHandler,
  Form,
  Markdown,
  type MutationState,
  Notice,
  Tabs,
  Textarea,
  useDraft,
} from "../../ui/index.ts";

const titleClasses = "wrap-anywhere font-semibold text-2xl leading-tight tracking-tight";

/** An inline-editable heading. Enter or blur saves, and Escape discards the edit. */
export function TitleEditor({ value, onSave }: { value: string; onSave?(title: string): Promise<unknown> }) {
  const [draftTitle, setDraftTitle] = useState<string>();
  if (!onSave) return <p className={titleClasses}>{value}</p>;

  function saveTitle() {
    const title = draftTitle?.trim();
    if (!title || title === value) return setDraftTitle(undefined);
    // The `onSave` callback reports its own errors. After a failure the draft is retained for a retry.
    onSave?.(title).then(
      () => setDraftTitle(undefined),
      () => {},
    );
  }
  return (
    <textarea
      aria-label="Title"
      dir="auto"
      rows={1}
      maxLength={workLimits.titleChars}
      value={draftTitle ?? value}
      onChange={(event) => setDraftTitle(event.target.value.replace(/\n/g, " "))}
      onBlur={saveTitle}
      onKeyDown={(event) => {
        if (event.key === "Escape") setDraftTitle(undefined);
        createEnterKeyHandler(() => event.currentTarget.blur())(event);
      }}
      className={`${titleClasses} field-sizing-content -mx-2 resize-none rounded-lg px-2 py-1 hover:bg-subtle focus:bg-transparent`}
    />
  );
}

interface TextEditorProps {
  /** The field name used in labels, such as "description". */
  name: string;
  /** The storage key under which an unsaved edit persists across reloads. */
  draftKey: string;
  value: string;
  mutation: MutationState;
  onSave?(text: string): Promise<unknown>;
  isTall?: boolean;
}

const modeOptions = [
  { value: "write", label: "Write" },
  { value: "preview", label: "Preview" },
] as const;

/** Renders Markdown with an edit mode, and warns if `value` changes during an edit. */
export function TextEditor({ name, draftKey, value, mutation, onSave, isTall }: TextEditorProps) {
  const [draft, setDraft] = useDraft<{ base: string; text: string } | null>(draftKey, null);
  const [mode, setMode] = useState<"write" | "preview">("write");

  if (!draft || !onSave) {
    return (
      <div className="grid grid-cols-1 gap-2">
        {value ? <Markdown text={value} /> : !onSave && <p className="text-muted">There is no {name}.</p>}
        {onSave && (
          <Button
            size="sm"
            variant="ghost"
            icon={Pencil}
            className="-ms-2.5 w-fit"
            onClick={() => setDraft({ base: value, text: value })}
          >
            {value ? "Edit" : "Add"} {name}
          </Button>
        )}
      </div>
    );
  }
  const hasConflict = value !== draft.base && value !== draft.text;
  const saveDraft = () =>
    onSave(draft.text).then(
      () => setDraft(null),
      () => {},
    );
  return (
    <Form
      mutation={mutation}
      submitLabel={hasConflict ? "Replace with mine" : "Save"}
      onSubmit={saveDraft}
      onCancel={() => setDraft(null)}
      className="grid-cols-1 gap-3!"
    >
      <Tabs label="Editor" value={mode} onChange={(nextMode) => setMode(nextMode)} options={modeOptions} />
      {mode === "preview" ? (
        <Markdown text={draft.text} className="min-h-20" />
      ) : (
        <Textarea
          autoFocus
          aria-label={`The ${name}, in Markdown`}
          dir="auto"
          value={draft.text}
          onChange={(event) => setDraft({ ...draft, text: event.target.value })}
          onKeyDown={(event) =>
            event.key === "Enter" && (event.metaKey || event.ctrlKey) && event.currentTarget.form?.requestSubmit()
          }
          className={isTall ? "min-h-80!" : "min-h-32!"}
        />
      )}
      {hasConflict && (
        <Notice tone="warning">
          Someone changed the {name} while you were editing.
          <details className="mt-1">
            <summary>Show their version</summary>
            <Markdown text={value} className="mt-2 text-ink" />
          </details>
        </Notice>
      )}
    </Form>
  );
}
