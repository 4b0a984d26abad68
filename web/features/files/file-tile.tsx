import { FileSpreadsheet, FileText, Image, type LucideIcon, Presentation } from "lucide-react";
import type { ReactNode } from "react";
import { isImageMediaType } from "../../../shared/api/files/file-types.ts";
import { MIB } from "../../../shared/api/files/limits.ts";
import { joinClasses } from "../../ui/index.ts";

export function formatBytes(bytes: number): string {
  const [unitBytes, unit] = bytes >= 1024 * MIB ? [1024 * MIB, "GiB"] : bytes >= MIB ? [MIB, "MiB"] : [1024, "KiB"];
  return bytes < 1024
    ? `${bytes} B`
    : `${(bytes / unitBytes).toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}

export function getFileIcon(mediaType: string): LucideIcon {
  if (isImageMediaType(mediaType)) return Image;
  if (/sheet|csv|separated/.test(mediaType)) return FileSpreadsheet;
  return mediaType.includes("presentation") ? Presentation : FileText;
}

interface FileTileProps {
  icon: LucideIcon;
  name: string;
  detail: ReactNode;
  hasError?: boolean;
  /** Action buttons. */
  children?: ReactNode;
}

export function FileTile({ icon: Icon, name, detail, hasError, children }: FileTileProps) {
  const colorClasses = hasError ? "border-danger bg-danger-soft" : "border-line bg-raised";
  return (
    <li
      className={joinClasses(
        "flex w-72 max-w-full items-center gap-2.5 rounded-lg border py-1.5 ps-2.5 pe-1",
        colorClasses,
      )}
    >
      <Icon aria-hidden className={joinClasses("size-5 shrink-0", hasError ? "text-danger" : "text-muted")} />
      <div className="min-w-0 flex-1 text-start">
        <p className="truncate font-medium text-[13px]" title={name}>
          {name}
        </p>
        <div
          role={hasError ? "alert" : undefined}
          className={joinClasses("text-xs", hasError ? "text-danger" : "text-muted")}
        >
          {detail}
        </div>
      </div>
      <div className="flex shrink-0">{children}</div>
    </li>
  );
}

export const ProgressBar = ({ label, fraction = 0 }: { label: string; fraction?: number }) => (
  <progress
    aria-label={label}
    value={fraction}
    className="my-1.5 block h-1.5 w-full appearance-none overflow-hidden rounded-full bg-hover [&::-moz-progress-bar]:bg-accent-solid [&::-webkit-progress-bar]:bg-hover [&::-webkit-progress-value]:bg-accent-solid"
  />
);
