import { Sparkles, X } from "lucide-react";
import { createContext, type ReactNode, useContext, useState } from "react";
import { useLocation } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import type { TaskQuery } from "../../../../shared/api/selections/schemas.ts";
import type { TaskFields } from "../../../../shared/api/tasks/schemas.ts";
import { useClient, useWrite } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import { useAskDiscuss, useWorkspace } from "../../../shell/index.ts";
import { Button, IconButton, Menu, toast, toggleItem } from "../../../ui/index.ts";
import { AssigneeOptions, PriorityOptions, StatusOptions } from "./pickers.tsx";

const SelectionContext = createContext<{ ids: string[]; toggle(id: string): void }>({ ids: [], toggle() {} });

export const useTaskSelection = () => useContext(SelectionContext);

function SelectionBar({ ids, query, onClear }: { ids: string[]; query: TaskQuery; onClear(): void }) {
  const workspace = useWorkspace();
  const client = useClient();
  const askDiscuss = useAskDiscuss();
  const [, navigate] = useLocation();
  const createProposal = useWrite("POST W/change-sets", {
    onSuccess: ({ id }) => navigate(webPaths.changeSet(workspace.id, id)),
    onError: toast.error,
  });
  const label = formatCount(ids.length, "Task");

  /**
   * Up to `discussLimits.selectedEntities` Tasks are sent inline with the message. A larger selection is stored and
   * referenced by id.
   */
  async function handleAskDiscuss() {
    if (ids.length <= discussLimits.selectedEntities) {
      return askDiscuss({
        label,
        context: { surface: "selection", selected_entities: ids.map((id) => ({ kind: "task", id })) },
      });
    }
    const resultSet = await client.request("POST W/task-result-sets", { query });
    const resultSetRef = { result_set_id: resultSet.id, result_set_version: resultSet.version };
    const selection = await client.request("POST W/task-selections", { ...resultSetRef, task_ids: ids });
    askDiscuss({ label, part: { type: "task_selection", selection_id: selection.id } });
  }

  function proposeBulkUpdate({ status, assignee, priority }: TaskFields) {
    const change = { tool: "task_update", status_id: status, assignee_actor_id: assignee, priority } as const;
    createProposal.mutate({ mode: "per_item", operations: ids.map((taskId) => ({ ...change, task_id: taskId })) });
  }

  return (
    <section
      aria-label="Selected Tasks"
      className="floating fixed inset-x-3 bottom-4 z-30! mx-auto flex w-fit flex-wrap items-center justify-center gap-1 p-1.5 ps-3"
    >
      <span aria-live="polite" className="pe-1 font-medium text-[13px]">
        {ids.length} selected
      </span>
      {workspace.hasRole("member") &&
        Object.entries({ Status: StatusOptions, Assignee: AssigneeOptions, Priority: PriorityOptions }).map(
          ([name, MenuItems]) => (
            <Menu
              key={name}
              align="start"
              trigger={
                <Button size="sm" variant="ghost">
                  {name}
                </Button>
              }
            >
              <MenuItems onSelect={proposeBulkUpdate} />
            </Menu>
          ),
        )}
      <Button size="sm" variant="primary" icon={Sparkles} onClick={() => handleAskDiscuss().catch(toast.error)}>
        Ask Discuss
      </Button>
      <IconButton size="sm" icon={X} label="Clear the selection" onClick={onClear} />
    </section>
  );
}

/** Makes the Task rows in `children` selectable. `query` must match every Task that they can show. */
export function TaskSelectionProvider({ query, children }: { query: TaskQuery; children: ReactNode }) {
  const [ids, setIds] = useState<string[]>([]);
  const toggleSelection = (id: string) => setIds(toggleItem(ids, id));
  return (
    <SelectionContext value={{ ids, toggle: toggleSelection }}>
      {children}
      {ids.length > 0 && (
        <div className="h-20 shrink-0">
          <SelectionBar ids={ids} query={query} onClear={() => setIds([])} />
        </div>
      )}
    </SelectionContext>
  );
}
