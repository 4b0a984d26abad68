import { AlarmClock, Check, Repeat } from "lucide-react";
import { useState } from "react";
import { formatRecurrence, isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import type { Reminder } from "../../../shared/api/reminders/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { DAY, formatTimestamp, HOUR, MINUTE } from "../../../shared/utilities/time.ts";
import { Badge, Button, Menu, MenuItem, MenuSeparator, Row, type Tone, toast } from "../../ui/index.ts";
import { SnoozeDialog } from "./dialogs.tsx";

const stateBadges: Record<Reminder["state"], [label: string, tone: Tone]> = {
  scheduled: ["Scheduled", "neutral"],
  snoozed: ["Snoozed", "neutral"],
  delivered: ["Due", "warning"],
  completed: ["Completed", "success"],
  cancelled: ["Cancelled", "neutral"],
};

const snoozeDurationsMs = { "10 minutes": 10 * MINUTE, "1 hour": HOUR, "1 day": DAY };

function describeDueTime({ due_at, timezone, repeat }: Reminder): string {
  const dueTime = new Date(due_at).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
    timeZone: timezone,
  });
  return `${dueTime} (${timezone})${repeat ? `, ${formatRecurrence(repeat)}` : ""}`;
}

export function ReminderListItem({ reminder, showNote }: { reminder: Reminder; showNote?: boolean }) {
  const [isSnoozeDialogOpen, setIsSnoozeDialogOpen] = useState(false);
  const updateReminder = useWrite("PATCH W/discuss/reminders/{reminder_id}", { onError: toast.error });
  const target = { reminder_id: reminder.id, revision: reminder.revision };
  const [label, tone] = stateBadges[reminder.state];
  const title = (
    <span className="flex flex-wrap items-center gap-x-2">
      {reminder.title}
      <Badge tone={tone}>{label}</Badge>
    </span>
  );
  const description = (
    <>
      {describeDueTime(reminder)}
      {showNote && reminder.note && <p className="line-clamp-3 whitespace-pre-line">{reminder.note}</p>}
    </>
  );
  return (
    <Row title={title} description={description} leading={reminder.repeat ? <Repeat /> : <AlarmClock />}>
      {isReminderOpen(reminder) && !reminder.repeat && (
        <Button
          size="sm"
          icon={Check}
          busy={updateReminder.isPending}
          onClick={() => updateReminder.mutate({ ...target, state: "completed" })}
        >
          Complete
        </Button>
      )}
      {isReminderOpen(reminder) && (
        <Menu label="Snooze or cancel">
          {Object.entries(snoozeDurationsMs).map(([name, durationMs]) => (
            <MenuItem
              key={name}
              onSelect={() =>
                updateReminder.mutate({ ...target, state: "snoozed", due_at: formatTimestamp(Date.now() + durationMs) })
              }
            >
              Remind me in {name}
            </MenuItem>
          ))}
          <MenuItem onSelect={() => setIsSnoozeDialogOpen(true)}>Snooze until…</MenuItem>
          <MenuSeparator />
          <MenuItem danger onSelect={() => updateReminder.mutate({ ...target, state: "cancelled" })}>
            {reminder.repeat ? "Stop repeating" : "Cancel reminder"}
          </MenuItem>
        </Menu>
      )}
      {isSnoozeDialogOpen && <SnoozeDialog reminder={reminder} onClose={() => setIsSnoozeDialogOpen(false)} />}
    </Row>
  );
}
