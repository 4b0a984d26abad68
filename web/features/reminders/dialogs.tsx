import { useState } from "react";
import { reminderLimits } from "../../../shared/api/reminders/limits.ts";
import type { Reminder } from "../../../shared/api/reminders/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { formatTimestamp, HOUR, MINUTE } from "../../../shared/utilities/time.ts";
import {
  Checkbox,
  Dialog,
  Field,
  Form,
  getBrowserTimezone,
  Input,
  Textarea,
  toast,
  WeekdayPicker,
} from "../../ui/index.ts";

/** A `datetime-local` input uses the browser's timezone. */
const timezone = getBrowserTimezone();

const toDateTimeLocalValue = (timestamp: number) =>
  formatTimestamp(timestamp - new Date(timestamp).getTimezoneOffset() * MINUTE).slice(0, 16);

const DueField = () => (
  <Field label="When" hint={`In ${timezone}`}>
    <Input
      name="due"
      type="datetime-local"
      required
      min={toDateTimeLocalValue(Date.now())}
      defaultValue={toDateTimeLocalValue(Date.now() + HOUR)}
    />
  </Field>
);

export function NewReminderDialog({ onClose }: { onClose(): void }) {
  const [repeatDays, setRepeatDays] = useState<number[] | null>(null);
  const createReminder = useWrite("POST W/discuss/reminders", {
    onSuccess() {
      toast("Reminder set");
      onClose();
    },
  });
  const handleSubmit = ({ title, due, note }: Record<"title" | "due" | "note", string>) =>
    createReminder.mutate({
      title,
      note,
      timezone,
      due_at: formatTimestamp(Date.parse(due)),
      repeat: repeatDays && { days: repeatDays, time: due.slice(11, 16) },
    });
  return (
    <Dialog title="New reminder" onClose={onClose}>
      <Form submitLabel="Set reminder" mutation={createReminder} onSubmit={handleSubmit} onCancel={onClose}>
        <Field label="Remind me to">
          <Input name="title" required maxLength={reminderLimits.titleChars} />
        </Field>
        <DueField />
        <Checkbox
          label="Repeat"
          checked={repeatDays !== null}
          onChange={() => setRepeatDays(repeatDays ? null : [1, 2, 3, 4, 5])}
        />
        {repeatDays && <WeekdayPicker label="Then at the same time on" days={repeatDays} onChange={setRepeatDays} />}
        <Field label="Note">
          <Textarea name="note" maxLength={reminderLimits.noteChars} />
        </Field>
      </Form>
    </Dialog>
  );
}

export function SnoozeDialog({ reminder: { id, title, revision }, onClose }: { reminder: Reminder; onClose(): void }) {
  const snoozeReminder = useWrite("PATCH W/discuss/reminders/{reminder_id}", { onSuccess: onClose });
  const handleSubmit = ({ due }: { due: string }) =>
    snoozeReminder.mutate({ reminder_id: id, revision, state: "snoozed", due_at: formatTimestamp(Date.parse(due)) });
  return (
    <Dialog title="Snooze" description={title} onClose={onClose}>
      <Form submitLabel="Snooze" mutation={snoozeReminder} onSubmit={handleSubmit} onCancel={onClose}>
        <DueField />
      </Form>
    </Dialog>
  );
}
