import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Task, TaskRelation } from "../../../../shared/api/tasks/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import {
  Dialog,
  Field,
  IconButton,
  Input,
  List,
  Notice,
  QueryView,
  Row,
  Select,
  toast,
  useDebounced,
} from "../../../ui/index.ts";
import { StatusIcon } from "./task-indicators.tsx";

/** `isIncoming` means that the other Task is the source of the relation. */
const relationKinds: { label: string; type: TaskRelation["type"]; isIncoming?: boolean }[] = [
  { label: "Blocked by", type: "blocks", isIncoming: true },
  { label: "Blocks", type: "blocks", isIncoming: false },
  { label: "Part of", type: "parent", isIncoming: true },
  { label: "Parent of", type: "parent", isIncoming: false },
  { label: "Duplicates", type: "duplicates", isIncoming: false },
  { label: "Duplicated by", type: "duplicates", isIncoming: true },
  { label: "Related to", type: "relates" },
];

function AddRelationDialog({ task, onClose }: { task: Task; onClose(): void }) {
  const [kindIndex, setKindIndex] = useState(0);
  const [inputValue, setInputValue] = useState("");
  const searchText = useDebounced(inputValue.trim());
  const searchQuery = useRead(
    "GET W/search",
    searchText.length >= 2 ? { q: searchText, project_id: task.project_id, resource_type: "task", limit: 8 } : null,
    { keepPrevious: true },
  );
  const createRelation = useWrite("POST W/tasks/{task}/relations", { onSuccess: onClose });

  function relateToTask(otherTaskId: string) {
    const { type, isIncoming } = relationKinds[kindIndex] as (typeof relationKinds)[number];
    createRelation.mutate(
      isIncoming ? { task: otherTaskId, type, target: task.id } : { task: task.id, type, target: otherTaskId },
    );
  }
  return (
    <Dialog title={`Relate ${task.code} to another Task`} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4">
        <Field label="Relation">
          <Select value={kindIndex} onChange={(event) => setKindIndex(Number(event.target.value))}>
            {relationKinds.map(({ label }, index) => (
              <option key={label} value={index}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Other Task">
          <Input
            autoFocus
            placeholder="Its title or code"
            maxLength={200}
            value={inputValue}
            onChange={(event) => setInputValue(event.target.value)}
          />
        </Field>
        {createRelation.error && <Notice tone="danger">{createRelation.error.message}</Notice>}
        {searchText.length >= 2 && (
          <QueryView query={searchQuery} empty={<p className="text-muted">No Task in {task.project.name} matches.</p>}>
            {({ items }) => (
              <List>
                {items.map((item) => (
                  <Row
                    key={item.resource_id}
                    title={item.title}
                    description={item.locator}
                    onClick={() => relateToTask(item.resource_id)}
                  />
                ))}
              </List>
            )}
          </QueryView>
        )}
      </div>
    </Dialog>
  );
}

export function TaskRelations({ task, editable }: { task: Task; editable: boolean }) {
  const [isAdding, setIsAdding] = useState(false);
  const relationsQuery = useRead("GET W/tasks/{task}/relations", { task: task.id }, { live: ["tasks"] });
  const deleteRelation = useWrite("DELETE W/tasks/{task}/relations/{relation_id}", { onError: toast.error });
  const filterByKind = (relations: TaskRelation[], { type, isIncoming }: (typeof relationKinds)[number]) =>
    relations.filter((relation) => relation.type === type && isIncoming !== (relation.source_task_id === task.id));
  return (
    <section className="grid grid-cols-1 gap-1">
      <div className="flex h-7 items-center justify-between">
        <h2 className="font-medium text-[13px]">Relations</h2>
        {editable && <IconButton size="sm" icon={Plus} label="Add a relation" onClick={() => setIsAdding(true)} />}
      </div>
      <QueryView query={relationsQuery} empty={<p className="text-[13px] text-muted">No blockers or related Tasks.</p>}>
        {({ items }) =>
          relationKinds.flatMap((kind) =>
            filterByKind(items, kind).map(({ id, other: relatedTask }, index) => (
              <div key={id} className="text-[13px]">
                {index === 0 && <h3 className="pt-1 text-muted text-xs">{kind.label}</h3>}
                <div className="flex h-8 items-center gap-2">
                  <StatusIcon status={relatedTask.status} />
                  <Link
                    href={webPaths.task(task.workspace_id, relatedTask.code)}
                    title={`${relatedTask.title} (${relatedTask.status.label}, ${relatedTask.assignee?.name ?? "unassigned"})`}
                    className="min-w-0 flex-1 truncate rounded py-1 hover:underline"
                  >
                    <span className="text-muted">{relatedTask.code}</span> {relatedTask.title}
                  </Link>
                  {editable && (
                    <IconButton
                      size="sm"
                      icon={X}
                      label={`Remove the relation to ${relatedTask.code}`}
                      onClick={() => deleteRelation.mutate({ task: task.id, relation_id: id })}
                    />
                  )}
                </div>
              </div>
            )),
          )
        }
      </QueryView>
      {isAdding && <AddRelationDialog task={task} onClose={() => setIsAdding(false)} />}
    </section>
  );
}
