import { applyPromptCache, countTokens } from "./prefixes.ts";

const DEFAULT_USAGE = { input: 10, output: 5 };

export function takeReply(script, requestJson) {
  const index = script.replies.findIndex((reply) => !reply.when || requestJson.includes(reply.when));
  const reply = script.replies[index];
  if (reply && !reply.repeat) script.replies.splice(index, 1);
  return reply;
}

/** Completes `scriptedReply` with call ids, reasoning and usage, and records what later requests are checked against. */
export function issueReply(script, scriptedReply, { dialect, model, prefixes }) {
  const { formatCallId = (callNumber) => `call_${callNumber}`, reasonsByDefault, reasonsBeforeCalls } = dialect;
  const number = script.issuedReplies.length + 1;
  const chunks = scriptedReply.chunks ?? (scriptedReply.text ? [scriptedReply.text] : []);
  const calls = (scriptedReply.calls ?? []).map(({ id, name, arguments: args = {} }) => ({
    id: id ?? formatCallId(++script.callCount),
    name,
    json: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const isReasoning = reasonsByDefault || (reasonsBeforeCalls && calls.length > 0);
  const reasoning = scriptedReply.reasoning ?? (isReasoning ? `Reasoning ${number}.` : undefined);
  const signature = scriptedReply.signature ?? (reasonsByDefault ? btoa(`signature ${number}`) : undefined);
  const usage =
    script.options.computesUsage && prefixes
      ? { ...applyPromptCache(script.cachedHashes, prefixes, dialect), output: countTokens([reasoning, chunks, calls]) }
      : DEFAULT_USAGE;
  script.issuedReplies.push({ number, model, callIds: calls.map(({ id }) => id), reasoning, signature, prefixes });
  return {
    usage,
    ...scriptedReply,
    number,
    chunks,
    calls,
    reasoning,
    signature,
    scriptedSignature: scriptedReply.signature,
  };
}
