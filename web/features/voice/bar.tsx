import { AudioLines, Mic, MicOff, PhoneOff, X } from "lucide-react";
import { useEffect } from "react";
import { formatCount } from "../../../shared/utilities/text.ts";
import { Button, IconButton, joinClasses, Notice } from "../../ui/index.ts";
import { endVoiceCall, updateVoiceState, useVoiceState } from "./state.ts";

const phaseLabels = { connecting: "Connecting…", listening: "Listening", speaking: "Speaking", ending: "Ending…" };

export function VoiceBar() {
  const { call, phase, isMuted, pendingCount, caption, notice } = useVoiceState();
  // Ends the call on unmount, so the microphone is never active without visible controls.
  useEffect(() => endVoiceCall, []);
  const isReady = phase === "listening" || phase === "speaking";
  const dismissButton = (
    <IconButton size="sm" icon={X} label="Dismiss" onClick={() => updateVoiceState({ notice: null })} />
  );
  return (
    <>
      {notice && (
        <Notice tone="warning" className="mx-2 mt-2" action={dismissButton}>
          {notice}
        </Notice>
      )}
      {call && (
        <section
          aria-label="Voice conversation"
          className="mx-2 mt-2 flex items-center gap-2 rounded-lg bg-accent-soft py-1.5 ps-3 pe-1.5 text-[13px]"
        >
          <AudioLines className={joinClasses("text-accent", phase === "speaking" && "motion-safe:animate-pulse")} />
          <span role="status" className="font-medium">
            {isMuted && phase === "listening" ? "Muted" : phaseLabels[phase]}
            {pendingCount > 0 && ` · working on ${formatCount(pendingCount, "request")}`}
          </span>
          <span className="min-w-0 flex-1 truncate text-muted">{caption}</span>
          <IconButton
            size="sm"
            icon={isMuted ? MicOff : Mic}
            label="Mute"
            aria-pressed={isMuted}
            disabled={!isReady}
            onClick={() => call.setMuted(!isMuted)}
          />
          <Button size="sm" icon={PhoneOff} busy={phase === "ending"} onClick={() => call.end()}>
            End voice
          </Button>
        </section>
      )}
    </>
  );
}
