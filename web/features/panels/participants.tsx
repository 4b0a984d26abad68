import { ArrowUp, Plus, Trash2 } from "lucide-react";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import type { DiscussionInput } from "../../../shared/api/panels/schemas.ts";
import { newKey } from "../../../shared/client/index.ts";
import { Button, Card, Field, IconButton, Input, Section, Textarea } from "../../ui/index.ts";
import { type AiProviderList, ModelFields, NumberField } from "./fields.tsx";

/** `id` is only a stable React key for reordering. It is not sent to the server. */
export type ParticipantDraft = NonNullable<DiscussionInput["participants"]>[number] & { id: string };

interface ParticipantListProps {
  participants: ParticipantDraft[];
  providers: AiProviderList;
  onChange(participants: ParticipantDraft[]): void;
}

export function ParticipantList({ participants, providers, onChange }: ParticipantListProps) {
  const addButton = (
    <Button
      size="sm"
      icon={Plus}
      disabled={participants.length >= panelLimits.participants}
      onClick={() => onChange([...participants, { id: newKey() }])}
    >
      Add a voice
    </Button>
  );
  return (
    <Section
      title="Voices"
      description="They speak in this order, and never see each other's personas."
      actions={addButton}
    >
      {participants.map((participant, index) => {
        const updateParticipant = (changes: Partial<ParticipantDraft>) =>
          onChange(participants.with(index, { ...participant, ...changes }));
        const otherParticipants = participants.toSpliced(index, 1);
        return (
          <Card key={participant.id}>
            <fieldset aria-label={`Voice ${index + 1}`} className="grid min-w-0 gap-3">
              <div className="flex items-end gap-1">
                <Field label="Name" className="me-1 flex-1">
                  <Input
                    placeholder={`Participant ${index + 1}`}
                    value={participant.name ?? ""}
                    onChange={({ target }) => updateParticipant({ name: target.value || null })}
                  />
                </Field>
                <IconButton
                  icon={ArrowUp}
                  label="Speak earlier"
                  disabled={index === 0}
                  onClick={() => onChange(otherParticipants.toSpliced(index - 1, 0, participant))}
                />
                <IconButton
                  icon={Trash2}
                  label="Remove voice"
                  disabled={otherParticipants.length === 0}
                  onClick={() => onChange(otherParticipants)}
                />
              </div>
              <Field label="Persona">
                <Textarea
                  value={participant.prompt ?? ""}
                  onChange={({ target }) => updateParticipant({ prompt: target.value || null })}
                />
              </Field>
              <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
                <ModelFields providers={providers} value={participant} onChange={updateParticipant} />
                <NumberField
                  label="Temperature"
                  min={0}
                  step="any"
                  placeholder="0"
                  value={participant.temperature}
                  onChange={(temperature) => updateParticipant({ temperature })}
                />
              </div>
            </fieldset>
          </Card>
        );
      })}
    </Section>
  );
}
