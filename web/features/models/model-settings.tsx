import type { ProviderPreset } from "../../../shared/api/models/presets.ts";
import type { ConnectionTest, ProviderConfig } from "../../../shared/api/models/schemas.ts";
import { Checkbox, Field, Input } from "../../ui/index.ts";

interface ModelSettingsProps {
  preset: ProviderPreset;
  config: ProviderConfig;
  /** Supplies the values that apply where `config` sets none. */
  testResult: ConnectionTest | undefined;
  onChange(changes: ProviderConfig): void;
}

export function ModelSettings({ preset, config, testResult, onChange }: ModelSettingsProps) {
  const renderTokenInput = (name: "context_tokens" | "max_output_tokens", defaultValue: number) => (
    <Input
      type="number"
      placeholder={String(defaultValue)}
      value={config[name] ?? ""}
      onChange={({ target }) => onChange({ [name]: target.valueAsNumber || undefined })}
    />
  );
  const renderCheckbox = (
    name: "supports_tools" | "supports_images" | "starts_in_reasoning",
    defaultValue: boolean,
    label: string,
  ) => (
    <Checkbox
      className="sm:col-span-2"
      label={label}
      checked={config[name] ?? defaultValue}
      onChange={({ target }) => onChange({ [name]: target.checked })}
    />
  );
  return (
    <details>
      <summary className="w-fit cursor-pointer rounded font-medium text-[13px] text-muted">
        Limits and abilities
      </summary>
      <div className="mt-3 grid gap-3 sm:grid-cols-2">
        <Field label="Context window, in tokens">
          {renderTokenInput("context_tokens", testResult?.context_tokens ?? preset.contextTokens)}
        </Field>
        <Field label="Longest answer, in tokens">{renderTokenInput("max_output_tokens", preset.maxOutputTokens)}</Field>
        {renderCheckbox("supports_tools", true, "It can call tools")}
        {renderCheckbox("supports_images", testResult?.supports_images ?? preset.supportsImages, "It can see images")}
        {renderCheckbox(
          "starts_in_reasoning",
          false,
          "It starts by reasoning, and writes only the closing </think> tag",
        )}
      </div>
    </details>
  );
}
