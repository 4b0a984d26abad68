import { useState } from "react";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import type { DiscussionInput } from "../../../shared/api/panels/schemas.ts";
import { newKey } from "../../../shared/client/index.ts";
import {
  Card,
  Field,
  Form,
  Input,
  type MutationState,
  Section,
  Select,
  SelectOptions,
  Switch,
  Textarea,
} from "../../ui/index.ts";
import { ProjectField } from "./components.tsx";
import { type AiProviderList, ModelFields, NumberField } from "./fields.tsx";
import { type ParticipantDraft, ParticipantList } from "./participants.tsx";

interface PanelFormProps {
  initialValues: DiscussionInput;
  providers: AiProviderList;
  /** If true, the form includes the Project field. */
  isNew?: boolean;
  mutation: MutationState;
  onSubmit(panel: DiscussionInput, projectId: string | undefined): void;
  onCancel(): void;
}

type Limits = NonNullable<DiscussionInput["limits"]>;

function LimitFields({ limits, onChange }: { limits: Limits; onChange(limits: Limits): void }) {
  return (
    <Section title="Limits" description="Time and tokens are always kept back for the synthesis.">
      <div className="grid gap-3 sm:grid-cols-3">
        <NumberField
          label="Seconds for one turn"
          min={1}
          max={panelLimits.maxTurnSeconds}
          placeholder={`${panelLimits.defaultTurnSeconds}`}
          value={limits.turn_seconds}
          onChange={(turn_seconds) => onChange({ ...limits, turn_seconds })}
        />
        <NumberField
          label="Seconds for all voices"
          min={1}
          max={panelLimits.maxDeliberationSeconds}
          placeholder={`${panelLimits.defaultDeliberationSeconds}`}
          value={limits.deliberation_seconds}
          onChange={(deliberation_seconds) => onChange({ ...limits, deliberation_seconds })}
        />
        <NumberField
          label="Token budget"
          min={panelLimits.minTokenBudget}
          placeholder="None"
          value={limits.tokens}
          onChange={(tokens) => onChange({ ...limits, tokens })}
        />
      </div>
    </Section>
  );
}

export function PanelForm({ initialValues, providers, isNew, mutation, onSubmit, onCancel }: PanelFormProps) {
  const [panel, setPanel] = useState(initialValues);
  const [participantDrafts, setParticipantDrafts] = useState<ParticipantDraft[]>(() =>
    (initialValues.participants?.length ? initialValues.participants : [{}]).map((participant) => ({
      ...participant,
      id: newKey(),
    })),
  );
  const updatePanel = (changes: Partial<DiscussionInput>) => setPanel({ ...panel, ...changes });
  function updateSynthesis(changes: DiscussionInput["synthesis"]) {
    const synthesis = { ...panel.synthesis, ...changes };
    updatePanel({ synthesis: Object.values(synthesis).some(Boolean) ? synthesis : null });
  }
  const canReview = participantDrafts.length >= panelLimits.blindReviewParticipants;
  const hasBlindReview = canReview && panel.blind_review === true;
  const participants = participantDrafts.map(({ id: _, ...participant }, position) => ({ ...participant, position }));

  return (
    <Form<"project_id">
      className="grid-cols-1 gap-8"
      submitLabel={isNew ? "Create panel" : "Save"}
      mutation={mutation}
      onCancel={onCancel}
      onSubmit={({ project_id }) => onSubmit({ ...panel, participants, blind_review: hasBlindReview }, project_id)}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Panel name" className={isNew ? undefined : "sm:col-span-2"}>
          <Input
            required
            maxLength={panelLimits.nameChars}
            value={panel.name}
            onChange={({ target }) => updatePanel({ name: target.value })}
          />
        </Field>
        {isNew && <ProjectField />}
        <Field label="Description" className="sm:col-span-2">
          <Input
            value={panel.description ?? ""}
            onChange={({ target }) => updatePanel({ description: target.value || null })}
          />
        </Field>
        <Field label="Default provider">
          <Select value={panel.ai_provider_id} onChange={({ target }) => updatePanel({ ai_provider_id: target.value })}>
            {!providers.some(({ id }) => id === panel.ai_provider_id) && (
              <option value={panel.ai_provider_id}>Removed</option>
            )}
            <SelectOptions items={providers} />
          </Select>
        </Field>
        <Field label="Default model">
          <Input
            placeholder={providers.find(({ id }) => id === panel.ai_provider_id)?.default_model}
            value={panel.model ?? ""}
            onChange={({ target }) => updatePanel({ model: target.value || null })}
          />
        </Field>
      </div>

      <ParticipantList participants={participantDrafts} providers={providers} onChange={setParticipantDrafts} />

      <Section title="Deliberation">
        <Card className="grid gap-4">
          <Field label="Rounds" className="max-w-32">
            <Select
              value={panel.max_rounds ?? 1}
              onChange={({ target }) => updatePanel({ max_rounds: Number(target.value) })}
            >
              {Array.from({ length: panelLimits.rounds }, (_, index) => index + 1).map((roundCount) => (
                <option key={roundCount}>{roundCount}</option>
              ))}
            </Select>
          </Field>
          <Switch
            label="Speak in parallel"
            hint="A round's voices answer at once, and see only earlier rounds."
            checked={panel.mode === "parallel"}
            onChange={({ target }) => updatePanel({ mode: target.checked ? "parallel" : "sequential" })}
          />
          <Switch
            label="Blind review"
            hint={`Each voice ranks the others' answers without their names. Needs ${panelLimits.blindReviewParticipants} voices.`}
            disabled={!canReview}
            checked={hasBlindReview}
            onChange={({ target }) => updatePanel({ blind_review: target.checked })}
          />
        </Card>
      </Section>

      <Section title="Synthesis" description="The last pass, which weighs what was said into one outcome.">
        <Card className="grid gap-3">
          <Field
            label="Synthesis prompt"
            hint="Use {topic} and {steps.deliberation}. Nothing is added to what you write."
          >
            <Textarea
              placeholder="By default: a recommendation, and the strongest argument against it."
              value={panel.synthesis?.prompt ?? ""}
              onChange={({ target }) => updateSynthesis({ prompt: target.value || null })}
            />
          </Field>
          <div className="grid grid-cols-2 gap-3 sm:grid-cols-3">
            <ModelFields providers={providers} value={panel.synthesis ?? {}} onChange={updateSynthesis} />
          </div>
        </Card>
      </Section>

      <LimitFields limits={panel.limits ?? {}} onChange={(limits) => updatePanel({ limits })} />
    </Form>
  );
}
