import { defineConversationFeature } from "../feature.ts";
import type { AssistantPlugin } from "../plugin.ts";
import type { CommandPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { extractPoliteCommand, parseWorkCommand } from "./command-parser.ts";
import { findByNameTool } from "./name-resolution.ts";
import { myWorkTool, projectGetTool, taskClarifyTool } from "./overviews.ts";
import { parseProposalCommand, projectChooseTool } from "./proposal-parser.ts";
import { parseQuery } from "./query-parser.ts";

const listExamples = ({ conversation }: TurnContext) => conversation.plugins.flatMap((plugin) => plugin.examples ?? []);

function parseHelpRequest(turn: TurnContext, text: string): CommandPlan | undefined {
  const isHelpRequest =
    /^\/help$/i.test(text) || (!turn.model && /^(help( me)?|what can (you do|I ask))\W*$/i.test(text));
  const [unknownCommand] = /^\/[a-z]+(?=\s|$)/i.exec(text) ?? [];
  if (!isHelpRequest && !unknownCommand) return undefined;
  const helpText =
    "The commands are `/remember`, `/memories`, `/forget`, `/remind`, `/reminders`, `/panel`, `/search` and `/undo`. You can also ask things like these:";
  return {
    reply: isHelpRequest ? helpText : `I don't understand that use of \`${unknownCommand}\`. ${helpText}`,
    parts: [{ type: "suggestions", suggestions: listExamples(turn) }],
  };
}

/** A question is never executed as a command: the change that it requests is proposed for approval. */
function parseCommandWithoutModel(turn: TurnContext, text: string): CommandPlan | undefined {
  const politeCommand = extractPoliteCommand(text);
  return (
    parseProposalCommand(turn, politeCommand ?? text) ??
    parseWorkCommand(turn, politeCommand ?? text, politeCommand !== undefined)
  );
}

const commandsPlugin: AssistantPlugin = {
  tools: [findByNameTool, projectChooseTool, myWorkTool, projectGetTool, taskClarifyTool],
  parseCommand: (turn, text) => (turn.model ? parseWorkCommand(turn, text) : parseCommandWithoutModel(turn, text)),
  examples: [
    "What should I work on today?",
    "Summarize my projects",
    "What happened recently?",
    "What is blocked?",
    "Search for launch",
    "Move ASG-1 to Done",
    "Comment on ASG-1: Ready for review",
    "Create a task called Review the launch copy",
  ],
};

/** Must be registered before other command parsers, so that a comment's text is never parsed as their command. */
export const commandsFeature = defineConversationFeature({ plugins: [commandsPlugin] });

/** Must be registered after the other command parsers, because its patterns are the least specific. */
export const queriesFeature = defineConversationFeature({
  plugins: [
    {
      parseCommand: (turn, text) =>
        parseHelpRequest(turn, text) ?? (turn.model ? undefined : parseQuery(turn, listExamples(turn))),
    },
  ],
});
