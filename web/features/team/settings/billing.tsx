import { useState } from "react";
import type { BillingView } from "../../../../shared/api/billing/schemas.ts";
import { teamLimits } from "../../../../shared/api/team/limits.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  Checkbox,
  Dialog,
  Field,
  Form,
  Input,
  Notice,
  Page,
  QueryView,
  Section,
  Select,
  SelectOptions,
} from "../../../ui/index.ts";
import { StatCard, UsageSection } from "./usage.tsx";

const planLabels: Record<BillingView["plan"], string> = { free: "Free", personal: "Personal", team: "Team" };

function EditBillingDialog({ billing, onClose }: { billing: BillingView; onClose(): void }) {
  const { operator: isOperator } = useWorkspace().account;
  const saveBilling = useWrite("PUT W/billing", { onSuccess: onClose });
  // The balance can decrease while the dialog is open, so `credits` is sent only if it differs from `initialCredits`.
  const [initialCredits] = useState(billing.credits === null ? "" : String(Math.max(0, billing.credits)));
  const handleSubmit = (values: Record<"plan" | "credits", string>) =>
    saveBilling.mutate({
      plan: values.plan as BillingView["plan"],
      ...(values.credits !== initialCredits && { credits: values.credits === "" ? null : Number(values.credits) }),
      ...(isOperator && { restricted: "restricted" in values, self_service: "self_service" in values }),
    });
  return (
    <Dialog title="Plan and credits" onClose={onClose}>
      <Form mutation={saveBilling} submitLabel="Save" onCancel={onClose} onSubmit={handleSubmit}>
        <Field label="Plan" hint="Free has no Discuss. Personal and Team do.">
          <Select name="plan" defaultValue={billing.plan}>
            <SelectOptions items={planLabels} />
          </Select>
        </Field>
        <Field label="Credits" hint="The new balance. Leave it empty for no cap.">
          <Input name="credits" type="number" min={0} defaultValue={initialCredits} />
        </Field>
        {isOperator && (
          <>
            <Checkbox name="self_service" defaultChecked={billing.self_service} label="Let admins set these" />
            <Checkbox
              name="restricted"
              defaultChecked={billing.restricted}
              label="Restrict this Workspace"
              hint="Holds all model work. History stays readable."
            />
          </>
        )}
      </Form>
    </Dialog>
  );
}

function PlanSection({ billing }: { billing: BillingView }) {
  const [isEditing, setIsEditing] = useState(false);
  const { plan, credits, restricted: isRestricted, can_edit } = billing;
  const creditRateText = `A credit is ${teamLimits.tokensPerCredit.toLocaleString()} model tokens. Cached input costs ${teamLimits.cacheReadPercent}% as much.`;
  return (
    <Section
      title="Plan"
      description={can_edit ? creditRateText : `${creditRateText} This server's operator sets the plan and balance.`}
      actions={
        can_edit && (
          <Button size="sm" onClick={() => setIsEditing(true)}>
            Change
          </Button>
        )
      }
    >
      {isRestricted && (
        <Notice tone="warning">The operator has restricted this Workspace: Discuss is read-only.</Notice>
      )}
      {credits !== null && credits <= 0 && (
        <Notice tone="warning">Credits have run out. Discuss is read-only until more are added.</Notice>
      )}
      <div className="grid grid-cols-2 gap-3">
        <StatCard label={plan === "free" ? "Without Discuss" : "With Discuss"} value={planLabels[plan]} />
        <StatCard label="Credits left" value={credits?.toLocaleString() ?? "No cap"} />
      </div>
      {isEditing && <EditBillingDialog billing={billing} onClose={() => setIsEditing(false)} />}
    </Section>
  );
}

export function BillingPage() {
  const billingQuery = useRead("GET W/billing", {});
  return (
    <Page title="Plan and usage">
      <QueryView query={billingQuery}>{(billing) => <PlanSection billing={billing} />}</QueryView>
      <UsageSection />
    </Page>
  );
}
