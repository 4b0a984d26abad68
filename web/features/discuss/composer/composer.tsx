import { ArrowUp, AtSign, Globe, Paperclip, Plus, Square } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import { emptyDiscussDraft } from "../../../shell/discuss-draft.ts";
import { type ComposerHandle, Slot } from "../../../shell/index.ts";
import { createEnterKeyHandler, IconButton, joinClasses, Menu, MenuItem, toast } from "../../../ui/index.ts";
import { COMPOSER_ID, useDiscuss, useDiscussDraft } from "../state.ts";
import { DraftChips } from "./chips.tsx";
import { addReference, toSendBody } from "./draft.ts";
import { useSuggestions } from "./suggestions.tsx";

const { messageChars, referencesPerMessage } = discussLimits;
/** The character counter is shown above this length. */
const COUNTER_THRESHOLD_CHARS = messageChars * 0.9;

export function DiscussComposer({ isRunning, onSend }: { isRunning: boolean; onSend(): void }) {
  const conversation = useDiscuss();
  const [draft, setDraft] = useDiscussDraft();
  const [caretIndex, setCaretIndex] = useState(0);
  const [isBusy, setIsBusy] = useState(false);
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  const fileInputRef = useRef<HTMLInputElement>(null);
  const nextCaretIndexRef = useRef<number>(draft.text.length);
  const [fileListeners] = useState(() => new Set<(files: File[]) => void>());

  const { text, attachmentIds } = draft;
  const charCount = [...text.trim()].length;
  const canSend = !isBusy && charCount <= messageChars && (charCount > 0 || attachmentIds.length > 0);

  useLayoutEffect(() => {
    if (nextCaretIndexRef.current < 0) return;
    textareaRef.current?.setSelectionRange(nextCaretIndexRef.current, nextCaretIndexRef.current);
    nextCaretIndexRef.current = -1;
  });

  function replaceText(beforeCaret: string, afterCaret = "", references = draft.references) {
    nextCaretIndexRef.current = beforeCaret.length;
    setCaretIndex(beforeCaret.length);
    setDraft({ ...draft, text: beforeCaret + afterCaret, references });
    // Waits one frame, because a closing menu would take the focus back.
    requestAnimationFrame(() => textareaRef.current?.focus());
  }

  const suggestions = useSuggestions(text.slice(0, caretIndex), (suggestion, startIndex) => {
    const references = suggestion.reference ? addReference(draft.references, suggestion.reference) : draft.references;
    if (references) replaceText(`${text.slice(0, startIndex)}${suggestion.text} `, text.slice(caretIndex), references);
    else toast.error(`A message can have ${referencesPerMessage} references at most.`);
  });

  function sendDraft() {
    if (!canSend) return;
    void conversation.send(toSendBody(draft), draft);
    setDraft(emptyDiscussDraft);
    onSend();
  }

  const controls = useMemo<Omit<ComposerHandle, "text" | "attachmentIds">>(
    () => ({
      setBusy: setIsBusy,
      appendText: (suffix) =>
        setDraft((currentDraft) => ({
          ...currentDraft,
          text: currentDraft.text + (/\S$/.test(currentDraft.text) ? " " : "") + suffix,
        })),
      setAttachmentIds: (update) =>
        setDraft((currentDraft) => ({
          ...currentDraft,
          attachmentIds: Array.isArray(update) ? update : update(currentDraft.attachmentIds),
        })),
      onFiles(listener) {
        fileListeners.add(listener);
        return () => void fileListeners.delete(listener);
      },
    }),
    [setDraft, fileListeners],
  );
  const handle = { ...controls, text, attachmentIds };

  return (
    <div className="relative rounded-2xl border border-line-strong bg-raised shadow-card has-[textarea:focus]:border-accent/60">
      {suggestions.popup}
      <DraftChips />
      <Slot name="composer.tray" {...handle} />
      <textarea
        ref={textareaRef}
        id={COMPOSER_ID}
        aria-label="Message"
        aria-autocomplete="list"
        aria-invalid={charCount > messageChars}
        {...suggestions.ariaProps}
        // biome-ignore lint/a11y/noAutofocus: this is the page's primary input; disabled on touch devices
        autoFocus={matchMedia("(pointer: fine)").matches}
        dir="auto"
        rows={1}
        placeholder={isRunning ? "Add a follow-up" : "Ask anything, or type @ or /"}
        value={text}
        onChange={({ target }) => {
          setDraft({ ...draft, text: target.value });
          setCaretIndex(target.selectionStart);
        }}
        onSelect={({ currentTarget }) => setCaretIndex(currentTarget.selectionStart)}
        onKeyDown={(event) => suggestions.handleKeyDown(event) || createEnterKeyHandler(sendDraft)(event)}
        className="field-sizing-content block max-h-[35dvh] w-full resize-none px-4 pt-3.5 pb-1 text-base outline-none sm:text-[15px]"
      />
      <div className="flex items-center gap-1 p-2">
        <Menu align="start" trigger={<IconButton icon={Plus} label="Add files, a reference or a search" />}>
          <MenuItem icon={Paperclip} onSelect={() => fileInputRef.current?.click()}>
            Attach files
          </MenuItem>
          <MenuItem icon={AtSign} onSelect={() => replaceText(text.replace(/\S$/, "$& ").concat("@"))}>
            Add a reference
          </MenuItem>
          <MenuItem icon={Globe} onSelect={() => replaceText(`/search ${text.replace(/^\/search\s*/, "")}`)}>
            Search the web
          </MenuItem>
        </Menu>
        <input
          ref={fileInputRef}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            for (const listener of fileListeners) listener([...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <span
          className={joinClasses(
            "flex-1 px-2 text-end text-xs tabular-nums",
            charCount > messageChars ? "text-danger" : "text-muted",
          )}
        >
          {charCount > COUNTER_THRESHOLD_CHARS &&
            `${charCount.toLocaleString("en")} of ${messageChars.toLocaleString("en")} characters`}
        </span>
        <Slot name="composer.buttons" {...handle} />
        {isRunning && (
          <IconButton
            icon={Square}
            label="Stop response"
            variant="secondary"
            className="*:size-3 *:fill-current"
            onClick={() => conversation.stop().catch(toast.error)}
          />
        )}
        <IconButton icon={ArrowUp} label="Send" variant="primary" disabled={!canSend} onClick={sendDraft} />
      </div>
    </div>
  );
}
