import { CircleAlert, CircleCheck, X } from "lucide-react";
import { Button, IconButton } from "./button.tsx";
import { createStore } from "./store.ts";

interface Toast {
  id: number;
  text: string;
  isError?: boolean;
  action?: { label: string; onClick(): void };
}

const toastStore = createStore<Toast[]>([]);
let lastToastId = 0;

const dismissToast = (id: number) => toastStore.set(toastStore.get().filter((entry) => entry.id !== id));

function showToast(content: Omit<Toast, "id">) {
  const id = ++lastToastId;
  toastStore.set([
    ...toastStore
      .get()
      .filter(({ text }) => text !== content.text)
      .slice(-2),
    { ...content, id },
  ]);
  setTimeout(() => dismissToast(id), content.action || content.isError ? 10_000 : 4000);
}

export const toast = Object.assign((text: string, action?: Toast["action"]) => showToast({ text, action }), {
  error: (error: Error | string) =>
    showToast({ text: typeof error === "string" ? error : error.message, isError: true }),
});

export function Toaster() {
  const visibleToasts = toastStore.useValue();
  return (
    <section
      aria-label="Notifications"
      aria-live="polite"
      className="pointer-events-none fixed inset-x-3 top-14 z-60 flex flex-col items-end gap-2 md:inset-x-5 md:top-auto md:bottom-5"
    >
      {visibleToasts.map(({ id, text, isError, action }) => (
        <div key={id} className="floating pointer-events-auto flex max-w-sm items-center gap-2.5 py-2 ps-3.5 pe-2">
          {isError ? <CircleAlert className="text-danger" /> : <CircleCheck className="text-success" />}
          <span className="wrap-anywhere min-w-0">{text}</span>
          {action && (
            <Button
              size="sm"
              onClick={() => {
                dismissToast(id);
                action.onClick();
              }}
            >
              {action.label}
            </Button>
          )}
          <IconButton size="sm" icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
        </div>
      ))}
    </section>
  );
}
