import type { z } from "zod";
import { toToolName } from "../../../shared/api/core/define-operation.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { findGrantError, requireGrant } from "../../../shared/api/core/permission.ts";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import type { AnswerSource, ApprovalReview } from "../../../shared/api/discuss/parts.ts";
import { type ChatAction, type ChatOperation, chatOperations } from "../../../shared/api/items/operations.ts";
import type { ItemMessage } from "../../../shared/api/items/schemas.ts";
import { findMessageContainer, getContainerChatStub, type ItemAccess } from "../../../shared/server/items/access.ts";
import { buildWriteClientId, type ItemAction, runItemAction } from "../../../shared/server/items/actions.ts";
import { listItemDiscussion, readItemMessage } from "../../../shared/server/items/queries.ts";
import { ItemRequestContext } from "../../../shared/server/items/request-context.ts";
import {
  formatActionSentence,
  formatContainerScope,
  parseContainerScope,
  reviewItemAction,
} from "../../../shared/server/items/review.ts";
import { escapeMarkdown, formatCount } from "../../../shared/utilities/text.ts";
import { defineTool, type ToolInvocation, type ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";

export const createTurnItemContext = ({ conversation, caller, signal }: TurnContext) =>
  new ItemRequestContext({ env: conversation.env, caller, signal });

function createAuthorizedItemContext(turn: TurnContext, name: ChatOperation): ItemRequestContext {
  requireGrant(name, chatOperations[name], turn.caller);
  return createTurnItemContext(turn);
}

export const toItemSource = ({ item, discussionPath }: ItemAccess): AnswerSource => ({
  kind: "item",
  id: `${item.ref.type}:${item.ref.id}`,
  label: item.title,
  href: discussionPath,
  evidence: "context",
});

/** Builds the common fields of the tool for operation `name`. */
function buildToolDefaults<Name extends ChatOperation>(name: Name, label: string) {
  const operation = chatOperations[name];
  return {
    name: toToolName(name),
    label,
    description: operation.summary,
    input: operation.input as (typeof chatOperations)[Name]["input"],
    isIndirect: true,
    isAvailable: (turn: TurnContext) => !findGrantError(name, operation, turn.caller),
  };
}

const discussionListTool = defineTool({
  ...buildToolDefaults("chat.discussion.list", "Read discussion"),
  effect: "read",
  async run(turn, { input }) {
    const { access, result } = await listItemDiscussion(
      createAuthorizedItemContext(turn, "chat.discussion.list"),
      input,
    );
    const messages = result.data.map(({ ref, item: _, author, ...messageFields }) => ({
      id: ref.id,
      author: author.name,
      ...messageFields,
    }));
    const lines = messages
      .filter((message) => !message.deletedAt)
      .map(({ author, preview }) => `- **${escapeMarkdown(author)}**: ${escapeMarkdown(preview)}`);
    const heading = `**${escapeMarkdown(access.item.title)}**`;
    return {
      result: { item: access.item.title, messages, page: result.page },
      summary: `${formatCount(messages.length, "message")} on ${access.item.title}`,
      answer:
        lines.length > 0 ? `The latest on ${heading}:\n\n${lines.join("\n")}` : `No one has written on ${heading} yet.`,
      count: messages.length,
      truncated: result.page.hasMore,
      sources: [toItemSource(access)],
    };
  },
});

const messageReadTool = defineTool({
  ...buildToolDefaults("chat.message.read", "Read message"),
  effect: "read",
  async run(turn, { input }) {
    const { access, result } = await readItemMessage(createAuthorizedItemContext(turn, "chat.message.read"), input);
    return { result: result.data, summary: `A message on ${access.item.title}`, sources: [toItemSource(access)] };
  },
});

function toWriteOutcome(
  turn: TurnContext,
  name: ChatAction,
  message: ItemMessage,
  link?: { href: string; title?: string },
): ToolOutcome {
  const { ref, item, author, revision, createdAt, editedAt, deletedAt } = message;
  const summary = formatActionSentence(name, "done", link?.title ?? "the item");
  const actor = turn.caller.agent ?? author;
  const receipt: Receipt = {
    schema: "colloquy.receipt.v1",
    operation_id: `op_${ref.id}_${revision}`,
    tool: toToolName(name),
    state: "committed",
    actor_id: actor.id,
    actor_name: actor.name,
    initiator_actor_id: author.id,
    initiator_name: author.name,
    committed_at: deletedAt ?? editedAt ?? createdAt,
    summary,
    reversible: false,
    resource_type: ref.type,
    resource_id: ref.id,
    revision,
  };
  return {
    result: { done: summary, id: ref.id, item, revision },
    summary,
    answer: `${escapeMarkdown(summary)}.`,
    receipts: [receipt],
    sources: link && [{ kind: "item", id: ref.id, label: link.title ?? summary, href: link.href }],
  };
}

function defineActionTool(name: ChatAction, label: string) {
  type ActionInvocation = ToolInvocation<z.output<(typeof chatOperations)[ChatAction]["input"]>>;

  async function settleAction(
    turn: TurnContext,
    { input, key, approved }: ActionInvocation,
  ): Promise<ToolOutcome | null> {
    const requestContext = createTurnItemContext(turn);
    const scope = approved?.remember?.scope;
    const container =
      "id" in input ? await findMessageContainer(requestContext, input.id) : scope && parseContainerScope(scope);
    const message =
      container &&
      (await getContainerChatStub(requestContext, container).settle({
        clientId: buildWriteClientId(requestContext, name, key),
      }));
    return message ? toWriteOutcome(turn, name, message) : null;
  }

  return defineTool({
    ...buildToolDefaults(name, label),
    effect: "write",
    settle: settleAction,

    async review(turn, { input }): Promise<ApprovalReview> {
      const { access, review } = await reviewItemAction(createAuthorizedItemContext(turn, name), {
        name,
        input,
      } as ItemAction);
      const { app, container, title, context } = access.item;
      return {
        title: formatActionSentence(name, "action", context ? `${title} (${context})` : title),
        body: review.content.body,
        remember: review.scope ? { scope: review.scope, label: `${app.name} in ${container.title}` } : undefined,
        destructive: name === "chat.message.delete" || undefined,
      };
    },

    async run(turn, invocation) {
      const { key, input, approved } = invocation;
      function requireApprovedScope({ item }: ItemAccess) {
        if (name !== "chat.discussion.post" || approved?.remember?.scope === formatContainerScope(item.container.ref))
          return;
        throw new RequestError("approval_required", `${item.title} has moved since this was approved.`);
      }
      try {
        const { result } = await runItemAction(
          createAuthorizedItemContext(turn, name),
          { name, input } as ItemAction,
          key,
          {
            attemptId: key,
            checkAccess: requireApprovedScope,
          },
        );
        return toWriteOutcome(turn, name, result.data, result.links?.[0]);
      } catch (error) {
        // After a crash, the repeated call can be rejected even though the first one committed.
        return (error instanceof RequestError && (await settleAction(turn, invocation))) || Promise.reject(error);
      }
    },
  });
}

export const itemDiscussionTools = [
  discussionListTool,
  messageReadTool,
  defineActionTool("chat.discussion.post", "Post to discussion"),
  defineActionTool("chat.message.edit", "Edit message"),
  defineActionTool("chat.message.delete", "Delete message"),
];
