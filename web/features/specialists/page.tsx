import { UserRoundSearch } from "lucide-react";
import { useState } from "react";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import type { HiredSpecialist, SpecialistId } from "../../../shared/api/specialists/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { useAskDiscuss, useWorkspace } from "../../shell/index.ts";
import {
  Avatar,
  Badge,
  Button,
  ConfirmDialog,
  EmptyState,
  List,
  Menu,
  MenuItem,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../ui/index.ts";
import { SpecialistRunView } from "./cards.tsx";
import { SpecialistSettingsDialog } from "./settings-dialog.tsx";

function SpecialistListItem({ definition_id, hire }: { definition_id: SpecialistId; hire: HiredSpecialist | null }) {
  const { name, job, example } = specialistProfiles[definition_id];
  const isAdmin = useWorkspace().hasRole("admin");
  const askDiscuss = useAskDiscuss();
  const [dialog, setDialog] = useState<"settings" | "dismiss" | null>(null);
  const updateSpecialist = useWrite("PATCH W/specialists/{definition_id}", { onError: toast.error });
  const dismissSpecialist = useWrite("DELETE W/specialists/{definition_id}");
  const isActive = hire?.status === "active";
  const closeDialog = () => setDialog(null);
  const title = (
    <span className="flex flex-wrap items-center gap-x-2">
      {name}
      {hire ? (
        <Badge tone={isActive ? "success" : "warning"}>{isActive ? "Hired" : "Paused"}</Badge>
      ) : (
        <Badge>Not hired</Badge>
      )}
    </span>
  );
  return (
    <Row title={title} description={job} leading={<Avatar square name={name} />}>
      {isActive && (
        <Button size="sm" aria-label={`Ask the ${name}`} onClick={() => askDiscuss({ text: example })}>
          Ask
        </Button>
      )}
      {isAdmin && !hire && (
        <Button size="sm" aria-label={`Hire the ${name}`} onClick={() => setDialog("settings")}>
          Hire
        </Button>
      )}
      {isAdmin && hire && (
        <Menu label={`Manage the ${name}`}>
          <MenuItem onSelect={() => setDialog("settings")}>Change terms</MenuItem>
          <MenuItem onSelect={() => updateSpecialist.mutate({ definition_id, status: isActive ? "paused" : "active" })}>
            {isActive ? "Pause" : "Resume"}
          </MenuItem>
          <MenuItem danger onSelect={() => setDialog("dismiss")}>
            Dismiss
          </MenuItem>
        </Menu>
      )}
      {dialog === "settings" && (
        <SpecialistSettingsDialog definitionId={definition_id} hire={hire} onClose={closeDialog} />
      )}
      {dialog === "dismiss" && (
        <ConfirmDialog
          title={`Dismiss the ${name}?`}
          confirmLabel="Dismiss"
          onClose={closeDialog}
          onConfirm={() => dismissSpecialist.mutateAsync({ definition_id })}
        >
          Its instructions are deleted, and its runs under way post no result. Earlier results stay.
        </ConfirmDialog>
      )}
    </Row>
  );
}

export function SpecialistsPage() {
  const specialistsQuery = useRead("GET W/specialists", {}, { live: ["specialists"] });
  const runsQuery = useRead("GET W/discuss/specialist-runs", {}, { live: ["agent_runs"] });
  const emptyState = (
    <EmptyState icon={UserRoundSearch} title="No runs yet">
      Ask a hired specialist by name in Discuss.
    </EmptyState>
  );
  return (
    <Page title="Specialists">
      <Section
        title="Built-in specialists"
        description="They work beside your conversation, see only what you can, and change nothing without your review. Admins hire them."
      >
        <QueryView query={specialistsQuery}>
          {({ items }) => (
            <List label="Specialists">
              {items.map((item) => (
                <SpecialistListItem key={item.definition_id} {...item} />
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      <Section title="Your latest runs" description="Only you can see these.">
        <QueryView query={runsQuery}>
          {({ specialist_runs }) =>
            specialist_runs.length === 0
              ? emptyState
              : specialist_runs.map((run) => <SpecialistRunView key={run.id} run={run} />)
          }
        </QueryView>
      </Section>
    </Page>
  );
}
