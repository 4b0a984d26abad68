import { History } from "lucide-react";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import { usePages } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Avatar, EmptyState, joinMetadata, List, QueryView, RelativeTime, Row } from "../../ui/index.ts";

export const formatReceiptActor = ({ actor_id, actor_name, initiator_actor_id, initiator_name }: Receipt) =>
  actor_id === initiator_actor_id ? actor_name : `${actor_name}, for ${initiator_name}`;

export function ProjectActivity({ project }: { project: string }) {
  const { id } = useWorkspace();
  return (
    <QueryView
      query={usePages("GET W/activity", { project })}
      empty={
        <EmptyState icon={History} title="Nothing has happened yet">
          Changes are listed here for 90 days.
        </EmptyState>
      }
    >
      {(entries) => (
        <List>
          {entries.map((entry) => (
            <Row
              key={entry.operation_id}
              leading={<Avatar name={entry.actor_name} square={entry.actor_id !== entry.initiator_actor_id} />}
              title={entry.summary}
              description={joinMetadata([formatReceiptActor(entry), entry.task?.title])}
              href={entry.task ? webPaths.task(id, entry.task.code) : undefined}
            >
              <RelativeTime value={entry.committed_at} className="text-muted text-xs" />
            </Row>
          ))}
        </List>
      )}
    </QueryView>
  );
}
