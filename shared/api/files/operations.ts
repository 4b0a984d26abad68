import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema } from "../core/schemas.ts";
import { fileLimits, MIB } from "./limits.ts";
import { fileLinkSchema, fileRecordSchema, storageUsageSchema, uploadReservationSchema } from "./schemas.ts";

const fileOperationDefaults = { owner: "conversation", effect: "write", scope: "assign:discuss" } as const;
const edgeFileOperationDefaults = { ...fileOperationDefaults, owner: "edge" } as const;
const fileChecksumSchema = z.string().regex(/^[0-9a-f]{64}$/, "Expected a SHA-256 as 64 lower-case hex digits");
const fileParamsSchema = z.strictObject({ file_id: idSchema });
const fileGrantParamsSchema = z.strictObject({ grant: z.string().max(1000) });

const filenameSchema = z
  .string()
  .min(1)
  .max(255)
  .regex(/^[^/\\\p{Cc}\u202a-\u202e\u2066-\u2069]*$/u, "A name must not contain slashes or control characters")
  .refine((name) => !/^[.\s]|[.\s]$/.test(name), "A name must not start or end with a dot or a space");

export const fileOperations = defineOperations({
  "discuss.upload.create": {
    ...edgeFileOperationDefaults,
    summary: "Reserve a private upload, and get the address to send its bytes to",
    route: "POST W/discuss/uploads",
    status: 201,
    input: z.strictObject({
      filename: filenameSchema,
      content_length: z
        .int()
        .min(1, "The file is empty")
        .max(fileLimits.fileBytes, `A file may be ${fileLimits.fileBytes / MIB} MiB at most`),
      sha256: fileChecksumSchema,
    }),
    output: uploadReservationSchema,
  },
  "discuss.upload.put": {
    owner: "edge",
    effect: "write",
    auth: "none",
    summary: "Send a reserved upload's bytes to its `upload_url`",
    route: "PUT /api/v1/uploads/{grant}",
    requestMediaType: "application/octet-stream",
    status: 204,
    input: fileGrantParamsSchema,
    output: noContentSchema,
  },
  "discuss.upload.complete": {
    ...edgeFileOperationDefaults,
    summary: "Verify and read an upload, so that it can be sent. The file keeps the upload's id",
    route: "POST W/discuss/uploads/{upload_id}/complete",
    input: z.strictObject({ upload_id: idSchema, sha256: fileChecksumSchema.optional() }),
    output: fileRecordSchema,
  },
  "discuss.upload.cancel": {
    ...fileOperationDefaults,
    summary: "Cancel an upload that has not been completed",
    route: "DELETE W/discuss/uploads/{upload_id}",
    status: 204,
    input: z.strictObject({ upload_id: idSchema }),
    output: noContentSchema,
  },
  "discuss.file.get": {
    ...fileOperationDefaults,
    effect: "read",
    summary: "Read a file's record",
    route: "GET W/discuss/files/{file_id}",
    input: fileParamsSchema,
    output: fileRecordSchema,
  },
  "discuss.file.delete": {
    ...fileOperationDefaults,
    summary: "Delete a file and release its storage",
    route: "DELETE W/discuss/files/{file_id}",
    status: 204,
    destructive: true,
    input: fileParamsSchema,
    output: noContentSchema,
  },
  "discuss.file.download": {
    ...edgeFileOperationDefaults,
    summary: "Get a short-lived address that downloads a file",
    route: "POST W/discuss/files/{file_id}/download",
    input: fileParamsSchema,
    output: fileLinkSchema,
  },
  "discuss.file.preview": {
    ...edgeFileOperationDefaults,
    summary: "Get a short-lived address that shows an image or a PDF",
    route: "POST W/discuss/files/{file_id}/preview",
    input: fileParamsSchema,
    output: fileLinkSchema,
  },
  "discuss.file.content": {
    owner: "edge",
    effect: "read",
    auth: "none",
    summary: "Read a file's bytes from a download or preview address",
    route: "GET /api/v1/files/{grant}",
    responseMediaType: "application/octet-stream",
    input: fileGrantParamsSchema,
    output: z.unknown(),
  },
  "storage.get": {
    owner: "workspace",
    effect: "read",
    role: "admin",
    summary: "Read the Workspace's storage quota and how much of it is used",
    route: "GET W/storage",
    input: emptyInputSchema,
    output: storageUsageSchema,
  },
  "storage.update": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    summary: "Set the Workspace's storage quota, as the server's operator",
    route: "PUT W/storage",
    input: z.strictObject({ limit_bytes: z.int().min(0) }),
    output: storageUsageSchema,
  },
});
