import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Converts zod schemas to JSON Schema, and collects the named ones for `components.schemas`. */
export class SchemaStore {
  readonly components: Record<string, JsonSchema> = {};

  /** `name` is used only if `schema` is recursive, because it then needs a `$ref` target. */
  toJsonSchema(schema: z.ZodType, io: "input" | "output", name: string): JsonSchema {
    const { $schema: _dialect, ...convertedSchema } = z.toJSONSchema(schema, {
      io,
      unrepresentable: "any",
      override({ jsonSchema }) {
        // Responses may gain fields. A format's pattern and the default integer bounds are redundant.
        if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
        if (jsonSchema.format?.startsWith("date")) delete jsonSchema.pattern;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      },
    });
    const text = JSON.stringify(convertedSchema);
    if (!text.includes('"$ref":"#')) return convertedSchema;
    const relocatedSchema: JsonSchema = JSON.parse(
      text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`),
    );
    this.components[name] = relocatedSchema;
    const { $defs: _definitions, ...inlineSchema } = relocatedSchema;
    return inlineSchema;
  }

  registerComponent(name: string, schema: z.ZodType): JsonSchema {
    this.components[name] ??= this.toJsonSchema(schema, "output", name);
    return { $ref: `#/components/schemas/${name}` };
  }
}
