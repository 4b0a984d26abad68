import { useState } from "react";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import type { HiredSpecialist, SpecialistId } from "../../../shared/api/specialists/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { ProjectCheckboxes } from "../../shell/index.ts";
import { Checkbox, Dialog, Field, Form, Select, Textarea } from "../../ui/index.ts";

export function SpecialistSettingsDialog({
  definitionId,
  hire,
  onClose,
}: {
  definitionId: SpecialistId;
  hire: HiredSpecialist | null;
  onClose(): void;
}) {
  const { name, job, trigger } = specialistProfiles[definitionId];
  const [scope, setScope] = useState(hire?.scope_kind ?? "workspace");
  const [selectedProjectIds, setSelectedProjectIds] = useState(hire?.project_ids ?? []);

  const hireSpecialist = useWrite("POST W/specialists", { onSuccess: onClose });
  const updateSpecialist = useWrite("PATCH W/specialists/{definition_id}", { onSuccess: onClose });

  function handleSubmit({
    additional_instructions,
    triggered,
  }: Record<"additional_instructions" | "triggered", string>) {
    const settings = {
      definition_id: definitionId,
      scope_kind: scope,
      project_ids: scope === "projects" ? selectedProjectIds : [],
      enabled_trigger_types: trigger && triggered ? [trigger.type] : [],
      additional_instructions,
    };
    if (hire) updateSpecialist.mutate({ ...settings, expected_revision: hire.revision });
    else hireSpecialist.mutate(settings);
  }

  return (
    <Dialog title={hire ? name : `Hire the ${name}`} description={job} onClose={onClose}>
      <Form
        submitLabel={hire ? "Save" : "Hire"}
        mutation={hire ? updateSpecialist : hireSpecialist}
        onSubmit={handleSubmit}
        onCancel={onClose}
      >
        <Field label="Works in">
          <Select value={scope} onChange={(event) => setScope(event.target.value as HiredSpecialist["scope_kind"])}>
            <option value="workspace">Every Project that the member can see</option>
            <option value="projects">Chosen Projects only</option>
          </Select>
        </Field>
        {scope === "projects" && (
          <ProjectCheckboxes selectedIds={selectedProjectIds} onChange={setSelectedProjectIds} />
        )}
        {trigger && (
          <Checkbox
            name="triggered"
            label={`Also run when ${trigger.description}`}
            hint="Findings go to the assignee's Discuss. With a model, each run uses credits."
            defaultChecked={hire?.enabled_trigger_types.includes(trigger.type)}
          />
        )}
        <Field label="Additional instructions" hint="Used when a model is connected.">
          <Textarea
            name="additional_instructions"
            maxLength={specialistLimits.instructionChars}
            defaultValue={hire?.additional_instructions}
          />
        </Field>
      </Form>
    </Dialog>
  );
}
