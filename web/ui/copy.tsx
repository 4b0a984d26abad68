import { Check, Copy, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./button.tsx";
import { toast } from "./toast.tsx";

export function CopyButton({ text, label = "Copy", icon = Copy }: { text: string; label?: string; icon?: LucideIcon }) {
  const [isCopied, setIsCopied] = useState(false);
  async function copyText() {
    try {
      await navigator.clipboard.writeText(text);
      setIsCopied(true);
      setTimeout(() => setIsCopied(false), 1500);
    } catch {
      toast.error("The browser did not allow copying. Select the text and copy it yourself.");
    }
  }
  return <IconButton size="sm" icon={isCopied ? Check : icon} label={isCopied ? "Copied" : label} onClick={copyText} />;
}

/** A read-only field with a copy button, for a token, link or command. */
export function CopyField({ value, label }: { value: string; label: string }) {
  return (
    <div className="flex items-center gap-1 rounded-lg border bg-subtle py-1 ps-3 pe-1">
      <input
        readOnly
        aria-label={label}
        value={value}
        onFocus={(event) => event.target.select()}
        className="min-w-0 flex-1 truncate font-mono text-[13px] outline-none"
      />
      <CopyButton text={value} label={`Copy ${label.toLowerCase()}`} />
    </div>
  );
}

export function CodeBlock({ code, language }: { code: string; language?: string }) {
  return (
    <div className="overflow-hidden rounded-xl border bg-subtle">
      <div className="flex items-center justify-between ps-3 pe-1 pt-1 text-muted text-xs">
        <span>{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard scrolling requires focus */}
      <pre tabIndex={0} className="overflow-x-auto px-3 pb-3 text-[13px] leading-relaxed -outline-offset-2">
        <code>{code}</code>
      </pre>
    </div>
  );
}
