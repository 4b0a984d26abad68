import { useState, useTransition } from "react";

interface MessageInputProps {
  label: string;
  submitLabel: string;
  onSend(text: string): Promise<unknown>;
}

/** A single-line input that is cleared only after `onSend` resolves. */
export function MessageInput({ label, submitLabel, onSend }: MessageInputProps) {
  const [text, setText] = useState("");
  const [errorMessage, setErrorMessage] = useState("");
  const [isSending, startSending] = useTransition();

  async function sendText() {
    try {
      await onSend(text);
      setText("");
      setErrorMessage("");
    } catch (error) {
      setErrorMessage((error as Error).message);
    }
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSending) startSending(sendText);
      }}
    >
      <input
        aria-label={label}
        placeholder={label}
        required
        readOnly={isSending}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <button type="submit">{submitLabel}</button>
      {errorMessage && <p role="alert">{errorMessage}</p>}
    </form>
  );
}
