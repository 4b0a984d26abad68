import { ChevronRight, CircleCheck, Cpu, Import, Trash2, UserPlus } from "lucide-react";
import { useState } from "react";
import { Redirect, useLocation } from "wouter";
import { useRead } from "../../../shared/client/react/index.ts";
import { createLazyComponent, useWorkspace } from "../../shell/index.ts";
import { Button, List, Page, Row, Section } from "../../ui/index.ts";
import { useOnboarding } from "./link.tsx";

const RemoveSamplesDialog = createLazyComponent(() => import("./remove-samples.tsx"), "RemoveSamplesDialog");

function OnboardingSteps() {
  const { buildPath } = useWorkspace();
  const model = useRead("GET W/default-model").data;
  const members = useRead("GET W/members", { kind: "person", limit: 2 }).data?.items ?? [];
  const projects = useRead("GET W/projects").data?.items ?? [];
  const [isRemoving, setIsRemoving] = useState(false);
  const steps = [
    {
      icon: Cpu,
      title: "Connect a model",
      description: "Look-ups, moves and comments already work. A model answers everything else.",
      href: buildPath("/settings/models"),
      isDone: model !== undefined && model.source !== "none",
    },
    {
      icon: Import,
      title: "Import your backlog",
      description: "Bring Tasks over from your tracker's export or a spreadsheet.",
      href: buildPath("/settings/import"),
      isDone: projects.some(({ sample, task_counts }) => !sample && task_counts.open + task_counts.finished > 0),
    },
    {
      icon: UserPlus,
      title: "Invite someone",
      description: "Work is shared. Each person's conversation stays private.",
      href: buildPath("/settings/members"),
      isDone: members.length > 1,
    },
  ];
  const chevronIcon = <ChevronRight className="text-muted" />;
  return (
    <>
      <List label="Next steps">
        {steps.map(({ icon: Icon, isDone, ...step }) => (
          <Row key={step.title} leading={<Icon />} {...step}>
            {isDone ? <CircleCheck role="img" aria-label="Done" className="text-success" /> : chevronIcon}
          </Row>
        ))}
        {projects.some(({ sample }) => sample) && (
          <Row
            leading={<Trash2 />}
            title="Remove the sample data"
            description="When you have finished looking around."
            onClick={() => setIsRemoving(true)}
          >
            {chevronIcon}
          </Row>
        )}
      </List>
      {isRemoving && <RemoveSamplesDialog onClose={() => setIsRemoving(false)} />}
    </>
  );
}

export function WelcomeSteps() {
  if (!useOnboarding().isVisible) return null;
  return (
    <div className="grid grid-cols-1 gap-2">
      <h3 className="font-medium text-muted text-xs">Next steps</h3>
      <OnboardingSteps />
    </div>
  );
}

export function StartPage() {
  const { hasRole, buildPath } = useWorkspace();
  const { isVisible, hide } = useOnboarding();
  const [, navigate] = useLocation();
  if (!hasRole("admin")) return <Redirect replace to={buildPath("")} />;
  function finishOnboarding() {
    hide();
    navigate(buildPath(""));
  }
  return (
    <Page
      title="Get started"
      actions={
        isVisible && (
          <Button size="sm" onClick={finishOnboarding}>
            Hide these steps
          </Button>
        )
      }
    >
      <Section title="Make this Workspace yours" description="Take them in any order.">
        <OnboardingSteps />
      </Section>
    </Page>
  );
}
