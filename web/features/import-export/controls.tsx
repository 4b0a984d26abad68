import { useMutation } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useRefresh } from "../../../shared/client/react/index.ts";
import { Button, getButtonClasses, Notice } from "../../ui/index.ts";
import { formatBytes } from "../files/file-tile.tsx";

export const formatLocalizedCount = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const DownloadLink = ({ href, children }: { href: string; children: ReactNode }) => (
  <a href={href} download className={getButtonClasses()}>
    <Download aria-hidden /> {children}
  </a>
);

interface FileButtonProps {
  label: string;
  accept: string;
  busy?: boolean;
  onFile(file: File): void;
}

export function FileButton({ label, accept, busy, onFile }: FileButtonProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} busy={busy} onClick={() => inputRef.current?.click()}>
        {label}
      </Button>
      <input
        ref={inputRef}
        type="file"
        accept={accept}
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) onFile(file);
          // Resets the input. Otherwise, selecting the same file again after correcting it would fire no change event.
          target.value = "";
        }}
      />
    </>
  );
}

/**
 * Throws if `file` exceeds `maxBytes`. The server checks too, but browsers report a rejection during an upload as a
 * network error.
 */
export function requireFileSize(file: File, maxBytes: number): File {
  if (file.size > maxBytes) throw new Error(`${file.name} is larger than ${formatBytes(maxBytes)}.`);
  return file;
}

interface FileImportProps extends Pick<FileButtonProps, "label" | "accept"> {
  maxBytes: number;
  /** Uploads `file` and resolves to the success message. */
  onImport(file: File): Promise<string>;
}

export function FileImport({ maxBytes, onImport, ...buttonProps }: FileImportProps) {
  const refresh = useRefresh();
  const importMutation = useMutation({
    mutationFn: async (file: File) => onImport(requireFileSize(file, maxBytes)),
    onSuccess: () => void refresh(),
  });
  return (
    <div className="grid gap-3">
      <div>
        <FileButton {...buttonProps} busy={importMutation.isPending} onFile={importMutation.mutate} />
      </div>
      {importMutation.isPending && <Notice>Importing {importMutation.variables.name}. Keep this page open.</Notice>}
      {importMutation.error && <Notice tone="danger">{importMutation.error.message}</Notice>}
      {importMutation.data && <Notice tone="success">{importMutation.data}</Notice>}
    </div>
  );
}
