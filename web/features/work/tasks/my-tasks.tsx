import { CircleCheck, Plus } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useWorkspace } from "../../../shell/index.ts";
import { Button, EmptyState, Page, Tabs } from "../../../ui/index.ts";
import { NewTaskDialog } from "./new-task.tsx";
import { TaskSelectionProvider } from "./selection.tsx";
import { TaskList } from "./task-list.tsx";

const viewOptions = [
  {
    value: "open",
    label: "Open",
    emptyTitle: "Nothing is assigned to you",
    emptyHint: "Your open Tasks appear here, most urgent first.",
  },
  {
    value: "due",
    label: "Due",
    emptyTitle: "Nothing is due",
    emptyHint: "Your Tasks with a due date appear here, earliest first.",
  },
  {
    value: "blocked",
    label: "Blocked",
    emptyTitle: "Nothing is blocked",
    emptyHint: "Your Tasks that wait for another appear here.",
  },
  {
    value: "finished",
    label: "Finished",
    emptyTitle: "Nothing is finished yet",
    emptyHint: "Your finished Tasks appear here, latest first.",
  },
] as const;

export function MyTasksPage() {
  const { hasRole } = useWorkspace();
  const [params, setParams] = useSearchParams();
  const [isCreating, setIsCreating] = useState(false);
  const view = viewOptions.find(({ value }) => value === params.get("view")) ?? viewOptions[0];
  return (
    <Page
      title="My Tasks"
      width="full"
      actions={
        hasRole("member") && (
          <Button size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
            New Task
          </Button>
        )
      }
      toolbar={
        <Tabs
          label="Which Tasks"
          value={view.value}
          options={viewOptions}
          onChange={(view) => setParams({ view }, { replace: true })}
        />
      }
    >
      <TaskSelectionProvider
        key={view.value}
        query={{ assignee_actor_id: "me", state: view.value === "finished" ? "resolved" : "open" }}
      >
        <TaskList
          filter={{ assignee: "me", view: view.value }}
          editable={hasRole("member")}
          empty={
            <EmptyState icon={CircleCheck} title={view.emptyTitle}>
              {view.emptyHint}
            </EmptyState>
          }
        />
      </TaskSelectionProvider>
      {isCreating && <NewTaskDialog defaultsToSelf onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
