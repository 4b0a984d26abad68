import { createStore } from "../../ui/index.ts";

interface VoiceState {
  call: { setMuted(isMuted: boolean): void; end(): void } | null;
  phase: "connecting" | "listening" | "speaking" | "ending";
  isMuted: boolean;
  /** Number of requests that have no result yet. */
  pendingCount: number;
  /** Live transcription of the member's current utterance. */
  caption: string;
  notice: string | null;
}

/** Shared by `VoiceButtons` and `VoiceBar`, which are mounted in separate slots. */
const voiceStore = createStore<VoiceState>({
  call: null,
  phase: "connecting",
  isMuted: false,
  pendingCount: 0,
  caption: "",
  notice: null,
});

export const updateVoiceState = (changes: Partial<VoiceState>) => voiceStore.set({ ...voiceStore.get(), ...changes });
export const getVoiceState = voiceStore.get;
export const useVoiceState = voiceStore.useValue;
export const endVoiceCall = () => voiceStore.get().call?.end();
