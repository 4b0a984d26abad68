/** The subset of JSON Schema that the reference page reads. */
export interface JsonSchemaNode {
  type?: string | string[];
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, JsonSchemaNode>;
  required?: string[];
  items?: JsonSchemaNode;
  anyOf?: JsonSchemaNode[];
  oneOf?: JsonSchemaNode[];
}

type Content = { content?: Record<string, { schema?: JsonSchemaNode }> };

interface OpenApiOperation {
  operationId: string;
  summary: string;
  description?: string;
  tags: [string];
  security: Record<string, string[]>[];
  "x-role"?: string;
  parameters: { name: string; in: string; required: boolean; description?: string; schema: JsonSchemaNode }[];
  requestBody?: Content;
  responses: Record<string, Content & { description: string }>;
}

export interface Endpoint extends OpenApiOperation {
  method: string;
  /** The path, with the Workspace prefix abbreviated to `W`. */
  path: string;
}

export function listEndpoints(document: Record<string, unknown>): Endpoint[] {
  return Object.entries(document.paths as Record<string, Record<string, OpenApiOperation>>).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path: path.replace("/api/v1/workspaces/{workspace_id}", "W"),
    })),
  );
}

const getVariants = (schema: JsonSchemaNode) => schema.anyOf ?? schema.oneOf;

export function formatSchemaType(schema: JsonSchemaNode): string {
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const variants = getVariants(schema);
  if (variants) return [...new Set(variants.map(formatSchemaType))].join(" | ");
  if (schema.items) return `list of ${formatSchemaType(schema.items)}`;
  return schema.format ?? [schema.type ?? "any"].flat().join(" | ");
}

/** Returns the object schemas in `schema`, including those in union variants and array items. */
export function findObjectSchemas(schema: JsonSchemaNode): JsonSchemaNode[] {
  if (schema.properties) return [schema];
  return (getVariants(schema) ?? (schema.items ? [schema.items] : [])).flatMap(findObjectSchemas);
}
