import { useEffect, useEffectEvent, useState } from "react";

/** Calls `onFiles` with files dropped or pasted on the page. Returns whether files are being dragged over the page. */
export function useDroppedFiles(onFiles: (files: File[]) => void): boolean {
  const [isDragging, setIsDragging] = useState(false);
  const emitFiles = useEffectEvent(onFiles);

  useEffect(() => {
    const controller = new AbortController();
    const addListener = <Name extends keyof DocumentEventMap>(
      name: Name,
      listener: (event: DocumentEventMap[Name]) => void,
    ) => document.addEventListener(name, listener, { signal: controller.signal });
    function handleFiles(event: Event, files: FileList | undefined) {
      setIsDragging(false);
      if (!files?.length) return;
      event.preventDefault();
      emitFiles([...files]);
    }
    addListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setIsDragging(true);
    });
    addListener("dragleave", (event) => event.relatedTarget || setIsDragging(false));
    addListener("drop", (event) => handleFiles(event, event.dataTransfer?.files));
    addListener("paste", (event) => {
      // Microsoft Office adds an image of copied text to the clipboard, so files that accompany rich text are ignored.
      const types = event.clipboardData?.types ?? [];
      if (!types.includes("text/plain") || !types.includes("text/html")) handleFiles(event, event.clipboardData?.files);
    });
    return () => controller.abort();
  }, []);

  return isDragging;
}
