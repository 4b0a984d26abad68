import { Square } from "lucide-react";
import { Link } from "wouter";
import type { DiscussAvailability } from "../../../shared/api/discuss/schemas.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Button, ButtonLink, Notice, toast } from "../../ui/index.ts";
import { useDiscuss } from "./state.ts";

function describeUnavailability({ reason, can_manage_billing, minimum_plan_label }: DiscussAvailability): string {
  const actorPhrase = can_manage_billing ? "You can" : "A billing manager can";
  if (reason === "credits_exhausted") return `This Workspace is out of credits. ${actorPhrase} add more.`;
  if (reason === "billing_restricted") return `Discuss is on hold for this Workspace. ${actorPhrase} look into it.`;
  return `Discuss needs the ${minimum_plan_label} plan or higher. ${actorPhrase} change the plan.`;
}

/** Replaces the composer while sending is unavailable. A running response can still be stopped. */
export function AccessNotice({ availability, isRunning }: { availability: DiscussAvailability; isRunning?: boolean }) {
  const { buildPath } = useWorkspace();
  const conversation = useDiscuss();
  const actions = (
    <>
      {isRunning && (
        <Button size="sm" icon={Square} onClick={() => conversation.stop().catch(toast.error)}>
          Stop response
        </Button>
      )}
      {availability.can_manage_billing && (
        <ButtonLink size="sm" href={buildPath("/settings/billing")}>
          {availability.reason === "credits_exhausted" ? "Add credits" : "Manage plan"}
        </ButtonLink>
      )}
    </>
  );
  return (
    <Notice tone="warning" action={actions}>
      {describeUnavailability(availability)}{" "}
      {availability.access === "read_only" && "Until then, your history is read-only."}
    </Notice>
  );
}

export function NoModelHint() {
  const { hasRole, buildPath } = useWorkspace();
  return (
    <p className="text-center text-muted text-xs">
      No model is connected, so Discuss handles direct requests only.{" "}
      {hasRole("admin") && (
        <Link href={buildPath("/settings/models")} className="link">
          Connect one
        </Link>
      )}
    </p>
  );
}
