import { combineFeatures } from "../../actor/features.ts";
import { billingFeature } from "./billing.ts";
import { teamInvalidationsFeature } from "./invalidations.ts";
import { invitationsFeature } from "./invitations.ts";
import { membershipFeature } from "./membership.ts";
import { workspaceProfileFeature } from "./profile.ts";
import { memberRemovalFeature } from "./removal.ts";
import { serviceAccountsFeature } from "./service-accounts.ts";
import { webhookFeature } from "./webhooks/index.ts";

export const teamFeature = combineFeatures(
  workspaceProfileFeature,
  membershipFeature,
  invitationsFeature,
  memberRemovalFeature,
  serviceAccountsFeature,
  billingFeature,
  webhookFeature,
  teamInvalidationsFeature,
);
