import { createInterface } from "node:readline/promises";
import { webPaths } from "../../shared/api/core/links.ts";
import { filterPartsByType, type InteractionPart } from "../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../shared/api/discuss/schemas.ts";
import { type Client, Conversation, newKey } from "../../shared/client/index.ts";
import { type ConnectionOptions, connectClient } from "./connect.ts";
import { printStatus, stripControlCharacters } from "./terminal.ts";

/** Streams the text of `pendingMessage` to stdout, and resolves to the finished message. */
function streamResponse(conversation: Conversation, pendingMessage: DiscussMessage): Promise<DiscussMessage> {
  const { promise, resolve, reject } = Promise.withResolvers<DiscussMessage>();
  let printedText = "";
  function printNewText() {
    if (conversation.state.connection === "ended") return reject(new Error("The token no longer has access."));
    const message = conversation.state.messages.find(({ id }) => id === pendingMessage.id) ?? pendingMessage;
    const text = stripControlCharacters(conversation.textOf(message.id)).trim();
    // After a server restart the text restarts. Printed text cannot be retracted, so it is printed again in full.
    process.stdout.write(text.startsWith(printedText) ? text.slice(printedText.length) : `\n\n${text}`);
    printedText = text;
    if (message.state !== "pending") resolve(message);
  }
  conversation.receive(pendingMessage);
  const unsubscribe = conversation.subscribe(printNewText);
  printNewText();
  return promise.finally(() => {
    unsubscribe();
    process.stdout.write("\n");
  });
}

async function formatInteraction(client: Client, { prompt, review, options, kind }: InteractionPart): Promise<string> {
  const proposal = review?.proposal && (await client.request("GET W/change-sets/{id}", { id: review.proposal.id }));
  const changes = proposal?.operations.flatMap(({ preview }) => [
    preview.summary,
    ...preview.changes.map(({ field, before, after }) => `  ${field}: ${before ?? "none"} → ${after ?? "none"}`),
  ]);
  const choices = kind === "clarification" ? options.map(({ label }, index) => `${index + 1}. ${label}`) : [];
  return [prompt, review?.body, ...(changes ?? []), proposal?.review_url, ...choices].filter(Boolean).join("\n");
}

async function readDecision({ kind, options }: InteractionPart): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const input = await terminal.question(
    kind === "approval" ? "Type approve or reject (Enter leaves it open): " : "Your answer: ",
  );
  terminal.close();
  return (kind === "clarification" && options[Number(input) - 1]?.id) || input.trim();
}

export async function runAskCommand(messageWords: string[], connection: ConnectionOptions): Promise<void> {
  const client = await connectClient(connection);
  const conversation = new Conversation(client);
  const { response } = await client.request(
    "POST W/discuss/turns",
    { content: messageWords.join(" ") },
    { key: newKey() },
  );
  process.once(
    "SIGINT",
    () =>
      void client
        .request("POST W/discuss/messages/{message_id}/cancel", { message_id: responses.at(-1)?.id ?? "" })
        .catch(() => process.exit(130)),
  );

  const responses = [response];
  for (const pendingResponse of responses) {
    const { id, state, parts } = await streamResponse(conversation, pendingResponse);
    for (const { receipts } of filterPartsByType(parts, "operation_receipts")) {
      for (const receipt of receipts) printStatus(`Receipt ${receipt.operation_id}: ${receipt.summary}`);
    }
    for (const { suggestions } of filterPartsByType(parts, "suggestions"))
      printStatus(suggestions.map((text) => `  ${text}`).join("\n"));
    if (state !== "final")
      throw new Error(filterPartsByType(parts, "response_failure")[0]?.message ?? "The response was stopped.");

    for (const interaction of filterPartsByType(parts, "interaction")) {
      printStatus(await formatInteraction(client, interaction));
      const decision = process.stdin.isTTY && (await readDecision(interaction));
      if (!decision) {
        printStatus(`Decide at ${client.baseUrl}${webPaths.message(client.workspaceId ?? "", id)}`);
        continue;
      }
      const body = { interaction_id: interaction.id, expected_revision: interaction.revision, decision };
      responses.push(
        (await client.request("POST W/discuss/interactions/{interaction_id}/decision", body, { key: newKey() })).turn
          .response,
      );
    }
  }
}
