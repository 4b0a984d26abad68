import { AudioLines, Mic, Square } from "lucide-react";
import { useClient, useRead } from "../../../shared/client/react/index.ts";
import type { ComposerHandle } from "../../shell/index.ts";
import { IconButton, toast } from "../../ui/index.ts";
import { useDictation } from "./dictation.ts";
import { useVoiceState } from "./state.ts";

export function VoiceButtons({ appendText }: ComposerHandle) {
  const client = useClient();
  const preferences = useRead("GET W/discuss/preferences", {}, { live: false }).data;
  const dictation = useDictation(appendText);
  const { call } = useVoiceState();
  if (!preferences || preferences.voice_mode === "off") return null;
  return (
    <>
      {dictation && (
        <IconButton
          icon={dictation.isActive ? Square : Mic}
          label="Dictate message"
          aria-pressed={dictation.isActive}
          disabled={call !== null}
          onClick={dictation.toggle}
        />
      )}
      {preferences.voice_mode === "live" && (
        <IconButton
          icon={AudioLines}
          label="Start voice conversation"
          disabled={call !== null || dictation?.isActive}
          onClick={() => import("./call.ts").then(({ VoiceCall }) => VoiceCall.start(client, preferences), toast.error)}
        />
      )}
    </>
  );
}
