import { createHmac } from "node:crypto";
import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import { requestLimits } from "../../../shared/api/core/limits.ts";
import { timestampSchema } from "../../../shared/api/core/schemas.ts";
import { type CiRun, GITHUB_SECRET_PURPOSE } from "../../../shared/api/work/rpc.ts";
import { createSignature, isSameSecret } from "../../../shared/server/platform/crypto.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { EdgeHandlers } from "../../context.ts";
import { readRequestBytes } from "../../http/arguments.ts";

const ciRunSchema = z.object({ name: z.string().nullable(), head_sha: z.string(), conclusion: z.string().nullable() });

const githubEventSchema = z.object({
  repository: z.object({ full_name: z.string() }).optional(),
  workflow_run: ciRunSchema.extend({ workflow_id: z.int(), event: z.string(), updated_at: timestampSchema }).optional(),
  check_run: ciRunSchema
    .extend({
      check_suite: z.object({ id: z.int() }),
      started_at: timestampSchema,
      completed_at: timestampSchema.nullable(),
    })
    .optional(),
});

/** The event type is inferred from the body, because GitHub does not sign its headers. */
function extractCiRun({
  repository,
  workflow_run: workflow,
  check_run: check,
}: z.infer<typeof githubEventSchema>): CiRun | undefined {
  const reportedRun = workflow
    ? { ...workflow, check: `workflow ${workflow.workflow_id} ${workflow.event}`, at: workflow.updated_at }
    : check && {
        ...check,
        check: `check ${check.check_suite.id} ${check.name}`,
        at: check.completed_at ?? check.started_at,
      };
  if (!repository || !reportedRun) return undefined;
  return {
    repository: repository.full_name.toLowerCase(),
    commit: reportedRun.head_sha,
    check: reportedRun.check,
    name: reportedRun.name ?? "CI",
    conclusion: reportedRun.conclusion,
    reportedAt: Date.parse(reportedRun.at),
  };
}

const createInvalidSignatureError = () =>
  new RequestError("authentication_required", "X-Hub-Signature-256 does not match this webhook's secret.");

export const receiveGitHubEvent: EdgeHandlers["github_webhook.receive"] = async (
  { env, request },
  { workspace, hook_id },
) => {
  const body = await readRequestBytes(request, requestLimits.bodyBytes);
  const secret = createSignature(env, GITHUB_SECRET_PURPOSE, `${workspace}/${hook_id}`);
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  if (!isSameSecret(signature, request.headers.get("X-Hub-Signature-256") ?? "")) throw createInvalidSignatureError();
  const payload = await new Response(body).json().catch(() => {
    throw createInvalidRequestError("The body is not JSON. Set the webhook's content type to application/json.");
  });
  const ciRun = extractCiRun(parseInput(githubEventSchema, payload));
  if (!(await getWorkspaceStub(env, workspace).recordCiRun({ hookId: hook_id, run: ciRun })))
    throw createInvalidSignatureError();
  return { recorded: ciRun !== undefined };
};
