import { PlugZap } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { ProviderKind } from "../../../shared/api/models/config.ts";
import { providerPresets } from "../../../shared/api/models/presets.ts";
import type { AiProvider, ProviderConfig, ProviderProblem } from "../../../shared/api/models/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Button, Checkbox, Dialog, Field, Form, Input, Notice, Select, toast } from "../../ui/index.ts";
import { ConnectionTestResult } from "./connection-test-result.tsx";
import { ModelField } from "./model-field.tsx";
import { ModelSettings } from "./model-settings.tsx";

interface ProviderFormValues {
  kind: ProviderKind;
  name: string;
  baseUrl: string;
  apiKey: string;
  model: string;
  configChanges: ProviderConfig;
}

const getInitialValues = (provider?: AiProvider): ProviderFormValues => ({
  kind: provider?.provider ?? "openai",
  name: provider?.name ?? "",
  baseUrl: provider?.base_url ?? "",
  apiKey: "",
  model: provider?.default_model ?? "",
  configChanges: {},
});

interface ProviderDialogProps {
  existingProvider?: AiProvider;
  isDefault: boolean;
  onClose(): void;
}

export function ProviderDialog({ existingProvider, isDefault, onClose }: ProviderDialogProps) {
  const { operator: isOperator } = useWorkspace().account;
  const [values, setValues] = useState(() => getInitialValues(existingProvider));
  const [shouldSetDefault, setShouldSetDefault] = useState(isDefault);
  const { kind, name, baseUrl, apiKey, model, configChanges } = values;
  const preset = providerPresets[kind];
  const hasBaseUrl = kind !== "workers-ai";
  const hasApiKey = preset.key !== "none";

  const connectionTest = useWrite("POST W/provider-checks/connection");
  const testResult = connectionTest.data;
  const buttonRowRef = useRef<HTMLDivElement>(null);
  // The result appears above the buttons, and can push them and itself out of view.
  useEffect(() => {
    if (testResult) buttonRowRef.current?.scrollIntoView({ block: "nearest" });
  }, [testResult]);

  const setDefaultProvider = useWrite("PUT W/default-model", { onError: toast.error });
  const createProvider = useWrite("POST /api/v1/ai-providers", {
    async onSuccess({ id }) {
      if (shouldSetDefault) await setDefaultProvider.mutateAsync({ ai_provider_id: id }).catch(() => {});
      onClose();
    },
  });
  const updateProvider = useWrite("PATCH /api/v1/ai-providers/{ai_provider_id}", { onSuccess: onClose });

  const saveMutation = existingProvider ? updateProvider : createProvider;

  /** Discards the test's result. If the test is still running, this also cancels the save that would follow it. */
  function updateValues(changes: Partial<ProviderFormValues>) {
    setValues({ ...values, ...changes });
    connectionTest.reset();
  }
  function updateConfig(changes: ProviderConfig) {
    const updatedConfig = { configChanges: { ...configChanges, ...changes } };
    // The result stays, so that the user can overrule it.
    if ("supports_tools" in changes && testResult?.ok) setValues({ ...values, ...updatedConfig });
    else updateValues(updatedConfig);
  }

  const config = {
    ...existingProvider?.config,
    ...(testResult?.supports_tools === false && { supports_tools: false }),
    ...configChanges,
  };
  // The value of a field that this provider type hides is kept, but not sent.
  const connection = {
    provider: kind,
    base_url: (hasBaseUrl && baseUrl) || null,
    api_key: (hasApiKey && apiKey) || undefined,
    config,
  };
  const connectionCheckArgs = { ...connection, ai_provider_id: existingProvider?.id };
  const connectionTestArgs = { ...connectionCheckArgs, default_model: model };

  function saveProvider() {
    const fields = { ...connection, name: name.trim() || preset.label, default_model: model };
    if (existingProvider) updateProvider.mutate({ ...fields, ai_provider_id: existingProvider.id });
    else createProvider.mutate(fields);
  }
  function testAndSaveProvider() {
    if (connectionTest.isPending) return;
    if (testResult?.ok) return saveProvider();
    connectionTest.mutate(connectionTestArgs, {
      onSuccess({ ok, warning, supports_tools }) {
        const isWarningExpected = !supports_tools && config.supports_tools === false;
        if (ok && (!warning || isWarningExpected)) saveProvider();
      },
    });
  }
  const isFieldInvalid = (field: ProviderProblem["field"]) => testResult?.problem?.field === field;

  return (
    <Dialog
      title={existingProvider ? `Edit ${existingProvider.name}` : "Add a model provider"}
      size="lg"
      onClose={onClose}
    >
      <Form mutation={saveMutation} onSubmit={testAndSaveProvider}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Provider">
            <Select
              value={kind}
              disabled={!!existingProvider}
              onChange={({ target }) => updateValues({ kind: target.value as ProviderKind })}
            >
              {Object.entries(providerPresets).map(([value, { label }]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Name">
            <Input
              value={name}
              placeholder={preset.label}
              onChange={({ target }) => updateValues({ name: target.value })}
            />
          </Field>
        </div>
        {hasBaseUrl && (
          <Field
            label="Address"
            hint={
              isOperator ? "As Colloquy's server reaches it." : "Public HTTPS. Only the operator may enter another."
            }
          >
            <Input
              type="url"
              value={baseUrl}
              aria-invalid={isFieldInvalid("base_url")}
              required={!preset.baseUrl && !existingProvider}
              placeholder={preset.baseUrl ?? "https://models.example.com/v1"}
              onChange={({ target }) => updateValues({ baseUrl: target.value })}
            />
          </Field>
        )}
        {hasApiKey && (
          <Field
            label="API key"
            hint={
              existingProvider?.secret_id
                ? "Leave it empty to keep the saved key."
                : "Stored encrypted, and never shown again."
            }
          >
            <Input
              type="password"
              autoComplete="new-password"
              value={apiKey}
              aria-invalid={isFieldInvalid("api_key")}
              required={preset.key === "required" && !existingProvider}
              placeholder={preset.key === "optional" ? "Optional" : undefined}
              onChange={({ target }) => updateValues({ apiKey: target.value })}
            />
          </Field>
        )}
        <ModelField
          key={kind}
          required
          connection={connectionCheckArgs}
          value={model}
          aria-invalid={isFieldInvalid("default_model")}
          onChange={(model) => updateValues({ model })}
        />
        <ModelSettings preset={preset} config={config} testResult={testResult} onChange={updateConfig} />
        {!existingProvider && (
          <Checkbox
            label="Make it this Workspace's default"
            checked={shouldSetDefault}
            onChange={({ target }) => setShouldSetDefault(target.checked)}
          />
        )}
        {connectionTest.isPending && <Notice>Testing the connection. A local model can take a minute to load.</Notice>}
        {testResult && <ConnectionTestResult result={testResult} areToolsDisabled={config.supports_tools === false} />}
        {connectionTest.error && <Notice tone="danger">{connectionTest.error.message}</Notice>}
        <div ref={buttonRowRef} className="flex scroll-mb-5 flex-wrap justify-end gap-2">
          <Button
            icon={PlugZap}
            className="me-auto"
            busy={connectionTest.isPending}
            onClick={({ currentTarget }) =>
              currentTarget.form?.reportValidity() && connectionTest.mutate(connectionTestArgs)
            }
          >
            Test connection
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          {(testResult?.problem || connectionTest.error) && (
            <Button busy={saveMutation.isPending} onClick={saveProvider}>
              Save anyway
            </Button>
          )}
          <Button type="submit" variant="primary" busy={connectionTest.isPending || saveMutation.isPending}>
            Save
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
