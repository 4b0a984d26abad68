import {
  repeatableBacklogFields,
  type TextEncodingName,
  textEncodingLabels,
} from "../../../../shared/api/files/file-types.ts";
import type { BacklogField, DateOrder, ImportPreview } from "../../../../shared/api/import-export/schemas.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { Badge, Checkbox, DataTable, Field, Select } from "../../../ui/index.ts";

export interface ImportMapping {
  sheet?: string;
  encoding?: TextEncodingName;
  dateOrder?: DateOrder;
  /** Maps a column number to a field name or `ignore`. */
  columns: Record<string, string>;
  /** Maps a status name in the file to a status id. */
  statuses: Record<string, string>;
}

interface MappingEditorProps {
  preview: ImportPreview;
  projectId: string;
  mapping: ImportMapping;
  onChange(mapping: ImportMapping): void;
}

const fieldLabels: Record<BacklogField, string> = {
  title: "Title",
  key: "Old key",
  description: "Description",
  status: "Status",
  status_category: "Status category",
  resolution: "Resolution",
  completed: "Completed",
  archived: "Archived",
  priority: "Priority",
  assignee: "Assignee",
  assignee_email: "Assignee's e-mail",
  due: "Due date",
  labels: "Labels",
  blocked_by: "Blocked by",
  blocks: "Blocks",
  task_id: "Colloquy ID",
};

function ColumnMappingTable({ preview, mapping, onChange }: MappingEditorProps) {
  function setColumnField(columnNumber: number, field: string) {
    // A non-repeatable field can map to only one column, so any other column mapped to it is set to `ignore`.
    const isConflicting = (mappedField: string) =>
      mappedField === field && !repeatableBacklogFields.some((repeatableField) => repeatableField === field);
    const existingEntries = Object.entries(mapping.columns).map(([otherColumn, mappedField]) => [
      otherColumn,
      isConflicting(mappedField) ? "ignore" : mappedField,
    ]);
    onChange({ ...mapping, columns: { ...Object.fromEntries(existingEntries), [columnNumber]: field } });
  }
  return (
    <DataTable
      label="Columns"
      items={preview.columns}
      getKey={({ number }) => String(number)}
      columns={[
        { header: "Column", cell: ({ header, number }) => header || `Column ${number}` },
        {
          header: "Example",
          className: "max-sm:hidden",
          cell: ({ example }) => <span className="block max-w-56 truncate text-muted">{example}</span>,
        },
        {
          header: "Import as",
          className: "w-44",
          cell: ({ header, number, field }) => (
            <Select
              aria-label={`Import ${header || `column ${number}`} as`}
              value={mapping.columns[number] ?? field ?? "ignore"}
              onChange={({ target }) => setColumnField(number, target.value)}
            >
              <option value="ignore">Leave out</option>
              {Object.entries(fieldLabels).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          ),
        },
      ]}
    />
  );
}

function StatusMappingTable({ preview, projectId, mapping, onChange }: MappingEditorProps) {
  const statuses = useRead("GET W/statuses", { project: projectId }).data?.items ?? [];
  const statusIdsByName = new Map(Object.entries(mapping.statuses));
  return (
    <DataTable
      label="Statuses"
      items={preview.statuses}
      getKey={({ name }) => name}
      columns={[
        {
          header: "Status in the file",
          cell: ({ name, recognised }) => (
            <span className="flex flex-wrap items-center gap-2">
              {name} {!recognised && !statusIdsByName.has(name) && <Badge tone="warning">No match</Badge>}
            </span>
          ),
        },
        { header: "Rows", className: "text-end max-sm:hidden", cell: ({ rows }) => rows.toLocaleString() },
        {
          header: "Becomes",
          className: "w-44",
          cell: ({ name, status_id }) => (
            <Select
              aria-label={`${name} becomes`}
              value={statusIdsByName.get(name) ?? status_id}
              onChange={({ target }) =>
                onChange({ ...mapping, statuses: { ...mapping.statuses, [name]: target.value } })
              }
            >
              {statuses.map(({ id, label }) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </Select>
          ),
        },
      ]}
    />
  );
}

const dateOrderOptions: [DateOrder, string][] = [
  ["dmy", "Day first: 03/04 is 3 April"],
  ["mdy", "Month first: 03/04 is March 4"],
];

export function ImportMappingEditor(props: MappingEditorProps) {
  const { preview, mapping, onChange } = props;
  return (
    <>
      {preview.sheets.length > 1 && (
        <Field label="Sheet" className="w-64">
          <Select
            value={mapping.sheet ?? preview.sheet ?? ""}
            onChange={({ target }) => onChange({ sheet: target.value, columns: {}, statuses: {} })}
          >
            {preview.sheets.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
      {preview.encoding && (mapping.encoding || !preview.encoding.startsWith("utf")) && (
        <Field label="Text encoding" className="w-64">
          <Select
            value={mapping.encoding ?? preview.encoding}
            onChange={({ target }) =>
              onChange({ ...mapping, encoding: target.value as TextEncodingName, statuses: {} })
            }
          >
            {Object.entries(textEncodingLabels).map(([name, label]) => (
              <option key={name} value={name}>
                {label} ({name})
              </option>
            ))}
          </Select>
        </Field>
      )}
      <ColumnMappingTable {...props} />
      {preview.statuses.length > 0 && <StatusMappingTable {...props} />}
      {preview.date_question && (
        <fieldset className="grid gap-2">
          <legend className="mb-2 font-medium text-sm">
            How is a due date such as {preview.date_question} written?
          </legend>
          {dateOrderOptions.map(([order, label]) => (
            <Checkbox
              key={order}
              type="radio"
              name="date_order"
              label={label}
              checked={mapping.dateOrder === order}
              onChange={() => onChange({ ...mapping, dateOrder: order })}
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
