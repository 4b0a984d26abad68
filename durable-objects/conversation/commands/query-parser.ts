import type { CommandPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { queryPatterns } from "./query-patterns.ts";

const MAX_QUESTION_CHARS = 200;
const GREETING = /^(?:hi|hello|hey|yo|good (?:morning|afternoon|evening))(?: there| discuss)?\b[\s,.!]*/i;
const POLITE_PHRASE = /^(?:please |(?:can|could|would|will) you (?:please )?)+|,? please(?=[.?!]*$)/gi;
const THANKS = /^(thanks|thank you|thx|cheers)\b.{0,12}$/i;
const COMMAND_PREFIX = /^(?:do not|don't|never|move|set|mark|assign|delete|remove|write|draft)\b/i;

/** Removes the greeting, polite phrases and final punctuation from `text`, and expands contractions. */
const normalizeQuestion = (text: string) =>
  text
    .replace(/\s+/g, " ")
    .replaceAll("’", "'")
    .replace(GREETING, "")
    .replace(POLITE_PHRASE, "")
    .replace(/^(show|tell|give) me (?=which|what)/i, "")
    .replace(/\b(what|how|where|who)'?s\b/gi, "$1 is")
    .replace(/[\s.?!]+$/, "");

/** Parses questions that can be answered without a model. Used only while no model is connected. */
export function parseQuery(turn: TurnContext, examples: string[]): CommandPlan | undefined {
  if (turn.request.content.length > MAX_QUESTION_CHARS) return undefined;
  const text = turn.request.content.trim();
  const question = normalizeQuestion(text);
  if (!question && GREETING.test(text)) {
    return { reply: "Hello. What would you like to do?", parts: [{ type: "suggestions", suggestions: examples }] };
  }
  if (THANKS.test(question)) return { reply: "You're welcome." };
  if (COMMAND_PREFIX.test(question)) return undefined;
  for (const { pattern, buildPlan } of Object.values(queryPatterns)) {
    const match = pattern.exec(question);
    if (match) return buildPlan({ turn, question, matchedText: match[0], subject: match.slice(1).find(Boolean) ?? "" });
  }
  return undefined;
}
