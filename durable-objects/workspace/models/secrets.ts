import { eq } from "drizzle-orm";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import type { Actor } from "../../actor/actor.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { deleteSecret } from "./deletion.ts";
import {
  createBaseModelRecord,
  filterVisibleRecords,
  requireEditableRecord,
  requireUsableRecord,
  toBaseRecordResponse,
} from "./records.ts";
import { type SecretRow, secrets } from "./schema.ts";

const toSecretResponse = (secret: SecretRow) => ({
  ...toBaseRecordResponse(secret),
  name: secret.name,
  has_value: true,
});

export const findSecret = (workspace: Actor, id: string) =>
  workspace.db.select().from(secrets).where(eq(secrets.id, id)).get();

const requireSecret = (context: WorkspaceContext, id: string) => requireFound(findSecret(context, id), "That secret");

export function createSecret(
  context: WorkspaceContext,
  { projectId, name, value, implicit }: { projectId?: string | null; name: string; value: string; implicit?: boolean },
): SecretRow {
  const row = { ...createBaseModelRecord(context, secrets, "sec", projectId), name, implicit };
  return context.db
    .insert(secrets)
    .values({ ...row, encryptedValue: encryptText(context.env, value) })
    .returning()
    .get();
}

export const secretsFeature = defineWorkspaceFeature({
  handlers: {
    "secret.create": (context, { project_id, ...fields }) =>
      toSecretResponse(createSecret(context, { projectId: project_id, ...fields })),
    "secret.list": (context, { project_id }) =>
      filterVisibleRecords(context, context.db.select().from(secrets).all(), project_id).map(toSecretResponse),
    "secret.get": (context, { secret_id }) =>
      toSecretResponse(requireUsableRecord(context, requireSecret(context, secret_id))),
    "secret.update"(context, { secret_id, name, value }) {
      requireEditableRecord(context, requireSecret(context, secret_id));
      const changes = { name, encryptedValue: value && encryptText(context.env, value), updatedAt: context.now() };
      context.db.update(secrets).set(changes).where(eq(secrets.id, secret_id)).run();
      return toSecretResponse(requireSecret(context, secret_id));
    },
    "secret.delete"(context, { secret_id, force }) {
      deleteSecret(context, requireEditableRecord(context, requireSecret(context, secret_id)).id, force);
      return null;
    },
  },
});
