import { useState } from "react";
import type { AccessScope } from "../../../../shared/api/core/caller.ts";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { DAY, formatTimestamp } from "../../../../shared/utilities/time.ts";
import { ProjectCheckboxes } from "../../../shell/index.ts";
import { Checkbox, Dialog, Field, Form, Input, Select } from "../../../ui/index.ts";
import { NameField } from "../fields.tsx";
import { SecretDialog } from "./secret-dialog.tsx";

export const scopeLabels: Record<AccessScope, string> = {
  "assign:read": "Read",
  "assign:write": "Read and write",
  "assign:admin": "Read, write and manage",
  "assign:discuss": "Discuss",
};

/** Creates a token for `serviceAccountId`, or for the current member if it is omitted. */
export function NewTokenDialog({ serviceAccountId, onClose }: { serviceAccountId?: string; onClose(): void }) {
  const createToken = useWrite("POST W/tokens");
  const [scopeOption, setScopeOption] = useState<"projects" | "discuss">();
  const [projectIds, setProjectIds] = useState<string[]>([]);
  const getCheckboxProps = (option: typeof scopeOption) => ({
    checked: scopeOption === option,
    onChange: () => setScopeOption(scopeOption === option ? undefined : option),
  });
  if (createToken.data) {
    return (
      <SecretDialog title="Token" value={createToken.data.token} onClose={onClose}>
        Copy it now: it is not shown again. Send it as a bearer token in the Authorization header.
      </SecretDialog>
    );
  }

  function handleSubmit({ name, access, days, actions }: Record<"name" | "access" | "days" | "actions", string>) {
    createToken.mutate({
      name,
      membership_id: serviceAccountId,
      scopes: scopeOption === "discuss" ? [access as AccessScope, "assign:discuss"] : [access as AccessScope],
      project_ids: scopeOption === "projects" ? projectIds : undefined,
      actions: actions.match(/[^\s,]+/g) ?? undefined,
      expires_at: days ? formatTimestamp(Date.now() + Number(days) * DAY) : undefined,
    });
  }
  return (
    <Dialog title="New token" description="A token never has more rights than its holder's role." onClose={onClose}>
      <Form mutation={createToken} submitLabel="Create token" onCancel={onClose} onSubmit={handleSubmit}>
        <NameField label="Name" placeholder="What will use it" />
        <div className="grid gap-4 sm:grid-cols-[3fr_2fr]">
          <Field label="Access">
            <Select name="access" defaultValue={serviceAccountId ? "assign:admin" : "assign:read"}>
              {(["assign:read", "assign:write", "assign:admin"] as const).map((scope) => (
                <option key={scope} value={scope}>
                  {scopeLabels[scope]}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Expires">
            <Select name="days" defaultValue="90">
              <option value="7">In 7 days</option>
              <option value="90">In 90 days</option>
              <option value="365">In a year</option>
              <option value="">Never</option>
            </Select>
          </Field>
        </div>
        {!serviceAccountId && (
          <Checkbox
            label="Use my Discuss conversation"
            hint="It can read your history, and send and approve with all your rights."
            {...getCheckboxProps("discuss")}
          />
        )}
        <Checkbox label="Only certain Projects" {...getCheckboxProps("projects")} />
        {scopeOption === "projects" && <ProjectCheckboxes selectedIds={projectIds} onChange={setProjectIds} />}
        <Field label="Only certain actions" hint="Optional, for the Discussions API. Separate them with spaces.">
          <Input name="actions" placeholder="discussions:*" autoComplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}
