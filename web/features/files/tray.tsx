import { CircleAlert, FileText, Paperclip, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import { useClient, useRead } from "../../../shared/client/react/index.ts";
import type { ComposerHandle } from "../../shell/index.ts";
import { IconButton, joinMetadata, toast } from "../../ui/index.ts";
import { downscaleImageForModels } from "./downscale-image.ts";
import { FileTile, formatBytes, getFileIcon, ProgressBar } from "./file-tile.tsx";
import { useDroppedFiles } from "./use-dropped-files.ts";

interface Upload {
  key: number;
  file: File;
  controller: AbortController;
  progress: number;
  error?: string;
}

let lastUploadKey = 0;

function getValidationError(file: File, attachedSizes: number[]): string | undefined {
  if (file.size === 0) return "This file is empty.";
  if (file.size > fileLimits.fileBytes) return `A file may be ${formatBytes(fileLimits.fileBytes)} at most.`;
  if (attachedSizes.length >= discussLimits.attachmentsPerMessage) {
    return `A message takes ${discussLimits.attachmentsPerMessage} files at most.`;
  }
  const totalBytes = attachedSizes.reduce((sum, size) => sum + size, file.size);
  return totalBytes > fileLimits.messageBytes
    ? `The files of one message may be ${formatBytes(fileLimits.messageBytes)} together.`
    : undefined;
}

/** Shows a file attached to the draft. The draft stores only `id`, so the file record is fetched. */
function AttachedFileTile({
  id,
  fileSizesById,
  onRemove,
}: {
  id: string;
  fileSizesById: Map<string, number>;
  onRemove(): void;
}) {
  const client = useClient();
  const { data: file, error } = useRead("GET W/discuss/files/{file_id}", { file_id: id }, { live: false });
  useEffect(() => void (file && fileSizesById.set(id, file.content_length)), [file, id, fileSizesById]);
  function removeFile() {
    onRemove();
    // Deletes only unsent files (those with `expires_at`): a restored draft can contain a file that a sent message
    // still uses.
    if (file?.expires_at) client.request("DELETE W/discuss/files/{file_id}", { file_id: id }).catch(toast.error);
  }
  const isExpired = error?.status === 404;
  const name = file?.filename ?? "File";
  const detail = file && joinMetadata([formatBytes(file.content_length), file.notice]);
  return (
    <FileTile
      icon={isExpired ? CircleAlert : getFileIcon(file?.content_type ?? "")}
      name={name}
      hasError={isExpired}
      detail={isExpired ? "It has expired. Remove it and attach it again." : (detail ?? "Loading…")}
    >
      <IconButton size="sm" icon={X} label={`Remove ${name}`} onClick={removeFile} />
    </FileTile>
  );
}

function UploadTile({ upload: { file, progress, error }, onCancel }: { upload: Upload; onCancel(): void }) {
  const progressIndicator =
    progress < 1 ? <ProgressBar label={`Uploading ${file.name}`} fraction={progress} /> : "Reading…";
  return (
    <FileTile
      icon={error ? CircleAlert : FileText}
      name={file.name}
      hasError={!!error}
      detail={error ?? progressIndicator}
    >
      <IconButton size="sm" icon={X} label={`${error ? "Dismiss" : "Cancel"} ${file.name}`} onClick={onCancel} />
    </FileTile>
  );
}

export function AttachmentTray({ attachmentIds, setAttachmentIds, setBusy, onFiles }: ComposerHandle) {
  const client = useClient();
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [preparingCount, setPreparingCount] = useState(0);
  const fileSizesById = useRef(new Map<string, number>()).current;
  const activeUploads = uploads.filter((upload) => !upload.error);
  const updateUpload = (key: number, changes: Partial<Upload>) =>
    setUploads((currentUploads) =>
      currentUploads.map((upload) => (upload.key === key ? { ...upload, ...changes } : upload)),
    );
  const removeUpload = (key: number) =>
    setUploads((currentUploads) => currentUploads.filter((upload) => upload.key !== key));

  async function runUpload({ key, file, controller: { signal } }: Upload) {
    try {
      const { uploadFile } = await import("../../../shared/client/uploads.ts");
      const { id } = await uploadFile(client, file, {
        signal,
        onProgress: (progress) => updateUpload(key, { progress }),
      });
      setAttachmentIds((ids) => [...ids, id]);
      removeUpload(key);
    } catch (error) {
      updateUpload(key, { error: (error as Error).message });
    }
  }

  function startUploads(files: File[]) {
    const attachedSizes = [
      ...attachmentIds.map((id) => fileSizesById.get(id) ?? 0),
      ...activeUploads.map(({ file }) => file.size),
    ];
    const newUploads = files.map((file) => {
      const error = getValidationError(file, attachedSizes);
      if (!error) attachedSizes.push(file.size);
      return { key: ++lastUploadKey, file, controller: new AbortController(), progress: 0, error };
    });
    setUploads((currentUploads) => [...currentUploads.filter((upload) => !upload.error), ...newUploads]);
    for (const upload of newUploads) if (!upload.error) void runUpload(upload);
  }

  const onFilesPrepared = useEffectEvent(startUploads);
  async function prepareFiles(files: File[]) {
    setPreparingCount((count) => count + 1);
    const preparedFiles = [];
    // Processes files sequentially, because each is decoded into an in-memory bitmap.
    for (const file of files) preparedFiles.push(await downscaleImageForModels(file).catch(() => file));
    onFilesPrepared(preparedFiles);
    setPreparingCount((count) => count - 1);
  }

  const isDragging = useDroppedFiles(prepareFiles);
  const onFilesSelected = useEffectEvent(prepareFiles);
  const isBusy = activeUploads.length + preparingCount > 0;
  useEffect(() => onFiles((files) => onFilesSelected(files)), [onFiles]);
  useEffect(() => setBusy(isBusy), [isBusy, setBusy]);

  return (
    <>
      {isDragging && (
        <p className="m-2 flex items-center justify-center gap-2 rounded-lg border border-accent border-dashed bg-accent-soft py-4 text-accent text-sm">
          <Paperclip aria-hidden className="size-4" /> Drop files to attach them
        </p>
      )}
      {attachmentIds.length + uploads.length > 0 && (
        <ul aria-label="Attachments" className="flex max-h-44 flex-wrap items-start gap-2 overflow-y-auto p-2 pb-0">
          {attachmentIds.map((id) => (
            <AttachedFileTile
              key={id}
              id={id}
              fileSizesById={fileSizesById}
              onRemove={() => setAttachmentIds((ids) => ids.filter((otherId) => otherId !== id))}
            />
          ))}
          {uploads.map((upload) => (
            <UploadTile
              key={upload.key}
              upload={upload}
              onCancel={() => {
                upload.controller.abort();
                removeUpload(upload.key);
              }}
            />
          ))}
        </ul>
      )}
    </>
  );
}
