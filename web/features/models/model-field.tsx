import { useId } from "react";
import type { Args } from "../../../shared/client/index.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { Button, Field, Input } from "../../ui/index.ts";

interface ModelFieldProps {
  /** Connection settings of the provider whose models are listed. Null hides the "List models" button. */
  connection: Args<"POST W/provider-checks/models"> | null;
  value: string;
  onChange(model: string): void;
  required?: boolean;
  placeholder?: string;
  "aria-invalid"?: boolean;
}

/** Accepts any model name, since not every provider lists its models. */
export function ModelField({ connection, value, onChange, ...inputProps }: ModelFieldProps) {
  const listId = useId();
  const listModels = useWrite("POST W/provider-checks/models", {
    onSuccess: ({ models: [firstModel, secondModel] }) => !value && firstModel && !secondModel && onChange(firstModel),
  });
  const models = listModels.data?.models;
  const hint =
    models && `${formatCount(models.length, "model")} found${models.length > 0 ? ": type or pick one" : ""}.`;
  return (
    <Field label="Model" hint={hint} error={listModels.error?.message ?? listModels.data?.problem?.message}>
      <div className="flex gap-2">
        <Input
          list={listId}
          value={value}
          autoComplete="off"
          spellCheck={false}
          onChange={({ target }) => onChange(target.value)}
          {...inputProps}
        />
        {connection && (
          <Button busy={listModels.isPending} onClick={() => listModels.mutate(connection)}>
            List models
          </Button>
        )}
      </div>
      <datalist id={listId}>
        {models?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </Field>
  );
}
