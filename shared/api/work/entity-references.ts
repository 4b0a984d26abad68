import type { EntityReference } from "../discuss/parts.ts";

interface TitledEntity {
  id: string;
  title: string;
  revision?: number;
}

export const toTaskReference = ({ id, code, title, revision }: TitledEntity & { code: string }): EntityReference => ({
  kind: "task",
  entity_id: id,
  label: title,
  locator: code,
  revision,
});

export const toProjectReference = ({ id, key, name }: { id: string; key: string; name: string }): EntityReference => ({
  kind: "project",
  entity_id: id,
  label: name,
  locator: key,
});

export const toDocumentReference = ({ id, title, revision }: TitledEntity): EntityReference => ({
  kind: "document",
  entity_id: id,
  label: title,
  locator: id,
  revision,
});
