import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams } from "wouter";
import { webPaths } from "../../../shared/api/core/links.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import type { PanelDiscussion } from "../../../shared/api/panels/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  ButtonLink,
  ConfirmDialog,
  EmptyState,
  Field,
  Form,
  IconButton,
  List,
  Notice,
  Page,
  QueryView,
  RelativeTime,
  Row,
  Section,
  Textarea,
  useDraft,
} from "../../ui/index.ts";
import { formatPanelSummary, PAGE_SIZE, Pager, RunBadge } from "./components.tsx";

function TopicForm({ panel }: { panel: PanelDiscussion }) {
  const workspace = useWorkspace();
  const [, navigate] = useLocation();
  const [topic, setTopic] = useDraft(`panel-topic:${panel.id}`, "");
  const startRun = useWrite("POST /api/v1/discussions/{discussion_id}/runs", {
    onSuccess(run) {
      setTopic("");
      navigate(webPaths.run(workspace.id, run.id));
    },
  });
  return (
    <Form
      submitLabel="Run"
      mutation={startRun}
      onSubmit={() => startRun.mutate({ discussion_id: panel.id, topic, background: true })}
    >
      <Field label="Topic" hint="The voices see only this, so include the context they need.">
        <Textarea
          required
          maxLength={panelLimits.topicChars}
          value={topic}
          onChange={(event) => setTopic(event.target.value)}
        />
      </Field>
    </Form>
  );
}

function RunList({ panel }: { panel: PanelDiscussion }) {
  const workspace = useWorkspace();
  const [offset, setOffset] = useState(0);
  const args = { discussion_id: panel.id, limit: PAGE_SIZE, offset };
  const runs = useRead("GET /api/v1/discussions/{discussion_id}/runs", args, { keepPrevious: true });
  return (
    <Section title="Runs">
      <QueryView query={runs}>
        {({ data, total }) =>
          total === 0 ? (
            <EmptyState title="No runs yet">Each topic and its outcome will be kept here.</EmptyState>
          ) : (
            <>
              <List label="Runs">
                {data.map((run) => (
                  <Row
                    key={run.id}
                    title={truncateWithEllipsis(run.topic, 140)}
                    href={webPaths.run(workspace.id, run.id)}
                    description={
                      <>
                        {run.started_by?.username} · <RelativeTime value={run.created_at} />
                      </>
                    }
                  >
                    <RunBadge run={run} />
                  </Row>
                ))}
              </List>
              <Pager offset={offset} total={total} onChange={setOffset} />
            </>
          )
        }
      </QueryView>
    </Section>
  );
}

export function PanelPage() {
  const { id } = useParams<{ id: string }>();
  const { buildPath, hasRole } = useWorkspace();
  const [, navigate] = useLocation();
  const [isDeleting, setIsDeleting] = useState(false);
  const query = useRead("GET /api/v1/discussions/{discussion_id}", { discussion_id: id });
  const deletePanel = useWrite("DELETE /api/v1/discussions/{discussion_id}", {
    onSuccess: () => navigate(buildPath("/panels")),
  });
  const actions = query.data && hasRole("member") && (
    <>
      <ButtonLink href={buildPath(`/panels/${id}/edit`)} size="sm" icon={Pencil}>
        Edit
      </ButtonLink>
      <IconButton size="sm" icon={Trash2} label="Delete panel" onClick={() => setIsDeleting(true)} />
    </>
  );
  return (
    <Page
      title={query.data?.name ?? "Panel"}
      parent={{ label: "Panels", href: buildPath("/panels") }}
      actions={actions}
    >
      <QueryView query={query}>
        {(panel) => (
          <>
            <div className="grid grid-cols-1 gap-4">
              <p className="wrap-anywhere">
                {panel.description}
                <span className="block text-[13px] text-muted">{formatPanelSummary(panel)}</span>
              </p>
              {panel.template_warnings.length > 0 && (
                <Notice tone="warning">{panel.template_warnings.join(" ")}</Notice>
              )}
              {hasRole("member") && <TopicForm panel={panel} />}
            </div>
            <RunList panel={panel} />
          </>
        )}
      </QueryView>
      {isDeleting && (
        <ConfirmDialog
          title="Delete this panel?"
          confirmLabel="Delete"
          onConfirm={() => deletePanel.mutateAsync({ discussion_id: id })}
          onClose={() => setIsDeleting(false)}
        >
          Its runs go with it. Their outcome Documents stay.
        </ConfirmDialog>
      )}
    </Page>
  );
}
