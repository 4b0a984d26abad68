import type { ComponentProps } from "react";
import { reasoningEfforts } from "../../../shared/api/panels/constants.ts";
import type { DiscussionInput } from "../../../shared/api/panels/schemas.ts";
import type { Result } from "../../../shared/client/index.ts";
import { Field, Input, Select, SelectOptions } from "../../ui/index.ts";

export type AiProviderList = Result<"GET /api/v1/ai-providers">;

type ModelChoice = Pick<NonNullable<DiscussionInput["synthesis"]>, "ai_provider_id" | "model" | "effort">;

interface NumberFieldProps extends Pick<ComponentProps<"input">, "min" | "max" | "step" | "placeholder"> {
  label: string;
  value: number | null | undefined;
  onChange(value: number | undefined): void;
}

export function NumberField({ label, value, onChange, ...inputProps }: NumberFieldProps) {
  return (
    <Field label={label}>
      <Input
        type="number"
        {...inputProps}
        defaultValue={value ?? ""}
        onChange={({ target }) => onChange(target.value === "" ? undefined : target.valueAsNumber)}
      />
    </Field>
  );
}

interface ModelFieldsProps {
  providers: AiProviderList;
  value: ModelChoice;
  onChange(changes: ModelChoice): void;
}

/** Fields that override the panel's provider, model and effort for a participant or the synthesis. */
export function ModelFields({ providers, value, onChange }: ModelFieldsProps) {
  return (
    <>
      <Field label="Provider">
        <Select
          value={value.ai_provider_id ?? ""}
          onChange={({ target }) => onChange({ ai_provider_id: target.value || null })}
        >
          <option value="">The panel's</option>
          <SelectOptions items={providers} />
        </Select>
      </Field>
      <Field label="Model">
        <Input
          placeholder="The panel's"
          value={value.model ?? ""}
          onChange={({ target }) => onChange({ model: target.value || null })}
        />
      </Field>
      <Field label="Effort">
        <Select value={value.effort ?? ""} onChange={({ target }) => onChange({ effort: target.value || null })}>
          <option value="">Default</option>
          <SelectOptions items={reasoningEfforts} />
        </Select>
      </Field>
    </>
  );
}
