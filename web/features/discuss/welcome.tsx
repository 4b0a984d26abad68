import { CalendarCheck, FolderKanban, History, Sparkles } from "lucide-react";
import { Slot, useWorkspace } from "../../shell/index.ts";
import { Logo } from "../../ui/index.ts";
import { focusComposer, useDiscuss } from "./state.ts";

const starterPrompts = [
  { icon: CalendarCheck, prompt: "What should I work on today?" },
  { icon: FolderKanban, prompt: "Summarize my projects" },
  { icon: History, prompt: "What happened recently?" },
  { icon: Sparkles, prompt: "What can you do?" },
];

export function WelcomeScreen() {
  const { account } = useWorkspace();
  const conversation = useDiscuss();
  function sendPrompt(prompt: string) {
    void conversation.send(prompt);
    focusComposer();
  }
  return (
    <div className="my-auto grid grid-cols-1 gap-7 py-4">
      <div className="text-center">
        <Logo className="mx-auto size-10" />
        <h2 className="wrap-anywhere mt-4 font-semibold text-2xl tracking-tight">
          How can I help, {account.name.split(" ")[0]}?
        </h2>
        <p className="mt-1.5 text-muted">
          Ask about your work, or tell me what to change. Only you can see this conversation.
        </p>
      </div>
      <div className="grid gap-2 sm:grid-cols-2">
        {starterPrompts.map(({ icon: Icon, prompt }) => (
          <button
            key={prompt}
            type="button"
            onClick={() => sendPrompt(prompt)}
            className="flex items-center gap-2.5 rounded-xl border bg-raised px-3.5 py-3 text-start shadow-card hover:bg-subtle"
          >
            <Icon className="text-accent" />
            {prompt}
          </button>
        ))}
      </div>
      <Slot name="discuss.welcome" />
    </div>
  );
}
