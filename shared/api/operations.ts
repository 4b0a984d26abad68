import type { z } from "zod";
import { accountOperations } from "./accounts/operations.ts";
import { agUiOperations } from "./ag-ui/operations.ts";
import { billingOperations } from "./billing/operations.ts";
import { appOperations, capabilityOperations } from "./capabilities/operations.ts";
import type { Operation } from "./core/define-operation.ts";
import { requireFound } from "./core/errors.ts";
import { openApiOperations, systemOperations } from "./core/operations.ts";
import { messageOperations, turnOperations } from "./discuss/operations.ts";
import { documentOperations } from "./documents/operations.ts";
import { evidenceOperations } from "./evidence/operations.ts";
import { fileOperations } from "./files/operations.ts";
import { historyOperations, workImportExportOperations } from "./import-export/operations.ts";
import { inboxOperations } from "./inbox/operations.ts";
import { chatOperations, threadOperations } from "./items/operations.ts";
import { mcpOperations } from "./mcp/operations.ts";
import { modelConnectionOperations, modelSetupOperations } from "./models/operations.ts";
import { panelRecordOperations } from "./panel-records/operations.ts";
import { panelSetupOperations, panelToolOperations } from "./panel-resources/operations.ts";
import { discussionOperations } from "./panels/operations.ts";
import { preferenceOperations } from "./preferences/operations.ts";
import { projectOperations } from "./projects/operations.ts";
import { proposalOperations } from "./proposals/operations.ts";
import { reminderOperations } from "./reminders/operations.ts";
import { searchOperations } from "./search/operations.ts";
import { selectionOperations } from "./selections/operations.ts";
import { serviceOperations } from "./service-accounts/operations.ts";
import { specialistOperations } from "./specialists/operations.ts";
import { taskOperations } from "./tasks/operations.ts";
import { memberOperations } from "./team/operations.ts";
import { tokenOperations } from "./tokens/operations.ts";
import { voiceOperations } from "./voice/operations.ts";
import { webhookOperations } from "./webhooks/operations.ts";

export const operations = {
  ...systemOperations,
  ...accountOperations,
  ...memberOperations,
  ...tokenOperations,
  ...serviceOperations,
  ...billingOperations,
  ...webhookOperations,
  ...openApiOperations,
  ...projectOperations,
  ...taskOperations,
  ...documentOperations,
  ...searchOperations,
  ...proposalOperations,
  ...selectionOperations,
  ...evidenceOperations,
  ...modelSetupOperations,
  ...modelConnectionOperations,
  ...mcpOperations,
  ...messageOperations,
  ...turnOperations,
  ...preferenceOperations,
  ...reminderOperations,
  ...specialistOperations,
  ...voiceOperations,
  ...agUiOperations,
  ...discussionOperations,
  ...panelSetupOperations,
  ...panelToolOperations,
  ...panelRecordOperations,
  ...chatOperations,
  ...capabilityOperations,
  ...threadOperations,
  ...appOperations,
  ...inboxOperations,
  ...fileOperations,
  ...historyOperations,
  ...workImportExportOperations,
};

export type Operations = typeof operations;
export type OperationName = keyof Operations;

/** The arguments that a caller passes, before parsing. */
export type OperationArguments<Name extends OperationName> = z.input<Operations[Name]["input"]>;
/** The parsed input that the handler receives, with defaults applied. */
export type OperationInput<Name extends OperationName> = z.output<Operations[Name]["input"]>;
export type OperationOutput<Name extends OperationName> = z.output<Operations[Name]["output"]>;

export type OperationNameByOwner<Owner extends Operation["owner"]> = {
  [Name in OperationName]: Operations[Name]["owner"] extends Owner ? Name : never;
}[OperationName];

export const operationEntries = Object.entries(operations) as [OperationName, Operation][];

const operationsByName = new Map<string, Operation>(operationEntries);

export const getOperation = (name: string): Operation => requireFound(operationsByName.get(name), "That operation");
