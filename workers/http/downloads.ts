import { create as contentDisposition } from "content-disposition";

/** Builds headers that prevent a browser from executing a user's file as a page on this origin. */
export function buildDownloadHeaders(
  filename: string,
  mediaType: string,
  dispositionType: "attachment" | "inline" = "attachment",
) {
  // `sandbox` would also block the browser's built-in PDF viewer, which runs on a separate origin.
  const isInlinePdf = dispositionType === "inline" && mediaType === "application/pdf";
  return {
    "Content-Type": mediaType,
    "Content-Disposition": contentDisposition(filename, { type: dispositionType }),
    "Content-Security-Policy": isInlinePdf ? "script-src 'none'" : "default-src 'none'; sandbox",
    "Referrer-Policy": "no-referrer",
  };
}
