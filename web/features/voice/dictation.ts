import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "../../ui/index.ts";

/** The part of the Web Speech API that is used here. TypeScript's DOM types have its events but not the class. */
interface Recognition {
  continuous: boolean;
  lang: string;
  onresult(event: { resultIndex: number; results: SpeechRecognitionResultList }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  stop(): void;
  abort(): void;
}

const { SpeechRecognition, webkitSpeechRecognition } = window as unknown as Record<
  string,
  (new () => Recognition) | undefined
>;
const RecognitionConstructor = SpeechRecognition ?? webkitSpeechRecognition;

const errorMessages: Record<string, string> = {
  "not-allowed": "Allow the microphone for this site to dictate.",
  "audio-capture": "No microphone was found.",
  "no-speech": "Nothing was heard.",
};

/** Calls `onPhrase` with each final phrase. Returns undefined if the browser has no speech recognition. */
export function useDictation(onPhrase: (text: string) => void) {
  const [recognition, setRecognition] = useState<Recognition | null>(null);
  const emitPhrase = useEffectEvent(onPhrase);

  useEffect(() => {
    if (!recognition) return;
    recognition.continuous = true;
    recognition.lang = navigator.language;
    recognition.onresult = ({ resultIndex, results }) => {
      for (const result of [...results].slice(resultIndex)) {
        if (result.isFinal && result[0]) emitPhrase(result[0].transcript.trim());
      }
    };
    recognition.onerror = ({ error }) => {
      if (error !== "aborted") toast.error(errorMessages[error] ?? "Your browser's speech service is unavailable.");
    };
    recognition.onend = () => setRecognition(null);
    recognition.start();
    return () => recognition.abort();
  }, [recognition]);

  if (!RecognitionConstructor) return undefined;
  // Stopping, unlike aborting, still delivers the last phrase.
  return {
    isActive: recognition !== null,
    toggle: () => (recognition ? recognition.stop() : setRecognition(new RecognitionConstructor())),
  };
}
