import type { ReminderPart } from "../../../shared/api/reminders/schemas.ts";
import { useRead } from "../../../shared/client/react/index.ts";
import type { PartProps } from "../../shell/index.ts";
import { List, QueryView } from "../../ui/index.ts";
import { ReminderListItem } from "./row.tsx";

/**
 * Shows the reminder's current state. Cards for one reminder share a query, so mounting the card of a new delivery
 * refetches the older ones.
 */
export function ReminderCard({ part }: PartProps<ReminderPart>) {
  const query = useRead("GET W/discuss/reminders/{reminder_id}", { reminder_id: part.reminder_id }, { live: [] });
  return (
    <QueryView query={query}>
      {(reminder) => (
        <List label="Reminder">
          <ReminderListItem reminder={reminder} />
        </List>
      )}
    </QueryView>
  );
}
