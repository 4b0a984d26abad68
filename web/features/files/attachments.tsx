import { Download, Eye, FileX, Trash2 } from "lucide-react";
import { useState } from "react";
import { canPreviewMediaType, isImageMediaType } from "../../../shared/api/files/file-types.ts";
import type { AttachedFile, AttachmentsPart } from "../../../shared/api/files/schemas.ts";
import { useClient, useRead, useWrite } from "../../../shared/client/react/index.ts";
import type { PartProps } from "../../shell/index.ts";
import { ConfirmDialog, Dialog, IconButton, joinMetadata, toast } from "../../ui/index.ts";
import { FileTile, formatBytes, getFileIcon } from "./file-tile.tsx";

function SentFile({ file: { id, filename, content_length, content_type } }: { file: AttachedFile }) {
  const client = useClient();
  const args = { file_id: id };
  const { data, error } = useRead("GET W/discuss/files/{file_id}", args, { live: false });
  const deleteFile = useWrite("DELETE W/discuss/files/{file_id}");
  const [isDeleting, setIsDeleting] = useState(false);
  const [previewUrl, setPreviewUrl] = useState<string>();
  if (error?.status === 404) return <FileTile icon={FileX} name={filename} detail="Deleted" />;

  async function previewFile() {
    const { url } = await client.request("POST W/discuss/files/{file_id}/preview", args);
    if (isImageMediaType(content_type)) setPreviewUrl(url);
    else window.open(url, "_blank", "noopener");
  }

  async function downloadFile() {
    location.assign((await client.request("POST W/discuss/files/{file_id}/download", args)).url);
  }

  const detail = joinMetadata([formatBytes(content_length), data?.notice]);
  return (
    <FileTile icon={getFileIcon(content_type)} name={filename} detail={detail}>
      {canPreviewMediaType(content_type) && (
        <IconButton
          size="sm"
          icon={Eye}
          label={`Preview ${filename}`}
          onClick={() => previewFile().catch(toast.error)}
        />
      )}
      <IconButton
        size="sm"
        icon={Download}
        label={`Download ${filename}`}
        onClick={() => downloadFile().catch(toast.error)}
      />
      <IconButton size="sm" icon={Trash2} label={`Delete ${filename}`} onClick={() => setIsDeleting(true)} />
      {previewUrl && (
        <Dialog title={filename} size="lg" onClose={() => setPreviewUrl(undefined)}>
          <img src={previewUrl} alt={filename} className="mx-auto max-h-[65dvh] max-w-full rounded-lg" />
        </Dialog>
      )}
      {isDeleting && (
        <ConfirmDialog
          title={`Delete ${filename}?`}
          confirmLabel="Delete"
          onConfirm={() => deleteFile.mutateAsync(args)}
          onClose={() => setIsDeleting(false)}
        >
          Discuss will no longer be able to read it. Your message and its answer stay.
        </ConfirmDialog>
      )}
    </FileTile>
  );
}

export const AttachmentList = ({ part }: PartProps<AttachmentsPart>) => (
  <ul aria-label="Attached files" className="flex flex-wrap justify-end gap-2">
    {part.files.map((file) => (
      <SentFile key={file.id} file={file} />
    ))}
  </ul>
);
