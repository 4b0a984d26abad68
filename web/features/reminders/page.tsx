import { AlarmClock, Plus } from "lucide-react";
import { useState } from "react";
import { isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import type { Reminder } from "../../../shared/api/reminders/schemas.ts";
import { usePages } from "../../../shared/client/react/index.ts";
import { MINUTE } from "../../../shared/utilities/time.ts";
import { Button, EmptyState, List, Page, QueryView, Section } from "../../ui/index.ts";
import { NewReminderDialog } from "./dialogs.tsx";
import { ReminderListItem } from "./row.tsx";

const getGroupLabel = (reminder: Reminder) =>
  !isReminderOpen(reminder) ? "Closed" : reminder.state === "delivered" ? "Due" : "Upcoming";

export function RemindersPage() {
  const [isCreating, setIsCreating] = useState(false);
  const query = usePages("GET W/discuss/reminders", {}, { live: [], every: MINUTE / 2 });
  const emptyState = (
    <EmptyState icon={AlarmClock} title="No reminders yet">
      Set one here, or tell Discuss “Remind me tomorrow at 9 to call Ana”. Only you can see them.
    </EmptyState>
  );
  const createButton = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
      New reminder
    </Button>
  );
  return (
    <Page title="Reminders" actions={createButton}>
      <QueryView query={query} empty={emptyState}>
        {(reminders) =>
          [...Map.groupBy(reminders, getGroupLabel)].map(([group, groupReminders]) => (
            <Section key={group} title={group}>
              <List label={group}>
                {groupReminders.map((reminder) => (
                  <ReminderListItem key={reminder.id} reminder={reminder} showNote />
                ))}
              </List>
            </Section>
          ))
        }
      </QueryView>
      {isCreating && <NewReminderDialog onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
