/** Source mutations that each remove one guard, with the guarantee that the simulation must then report as violated. */
export const mutations = {
  "no-watchdog": {
    violatedGuarantee: "G1",
    file: "conversation/turns/queue.ts",
    from: 'turnWatchdogTimer.getDueAt(conversation, "") === undefined',
    to: "false",
  },
  "no-voided-keys": {
    violatedGuarantee: "G3",
    file: "actor/idempotency.ts",
    from: "if (!existingRecord) saveIdempotencyRecord(actor, key, null, null);",
    to: "",
  },
  "no-approval": {
    violatedGuarantee: "G5",
    file: "conversation/turns/approval-policy.ts",
    from: 'call.origin === "parsed"',
    to: "true",
  },
  "unkeyed-charges": {
    violatedGuarantee: "G6",
    file: "workspace/team/billing.ts",
    from: "runIdempotently(workspace, `charge",
    to: "runIdempotently(workspace, Math.random() + `charge",
  },
};
