import { MINUTE } from "../../shared/utilities/time.ts";
import { createSeededRandom, generateText } from "../../test/support/scale/text-generator.ts";

export const TURN_COUNT = 100;
const TURNS_PER_TOOL_CALL = 3;
const SAMPLE_TASK_COUNT = 8;

// None is a direct request, so each reaches the model.
const MESSAGE_OPENINGS = [
  "Why is the launch late?",
  "How is our backlog looking?",
  "Help me word an update for the team.",
  "Would a reminder help here, or is that too much?",
  "I disagree with that last point.",
  "Explain the trade-off between the two discounts.",
  "Is anything in the launch plan at risk?",
  "Thanks, that helps.",
  "Draft three questions for the design review.",
  "Would you split this work differently?",
  "Was meinst du zu diesem Vorschlag?",
];

const toolCallFactories = [
  (taskNumber) => ({ name: "task_get", arguments: { task: `ASG-${taskNumber}` } }),
  () => ({ name: "search", arguments: { q: "launch" } }),
  () => ({ name: "task_list", arguments: {} }),
];

/** Generates the same conversation on every run: each turn's delay, message, optional tool call and answer. */
export function generateScript() {
  const random = createSeededRandom(1);
  const generateInteger = (min, max) => min + Math.floor(random() * (max - min + 1));
  const pickItem = (items) => items[generateInteger(0, items.length - 1)];
  const turns = Array.from({ length: TURN_COUNT }, (_, index) => ({
    delayMs: generateInteger(1, 5) * MINUTE,
    message: `${pickItem(MESSAGE_OPENINGS)} ${generateText(random, generateInteger(3, 40))}`,
    call:
      (index + 1) % TURNS_PER_TOOL_CALL === 0
        ? { id: `call_${index}`, ...pickItem(toolCallFactories)(generateInteger(1, SAMPLE_TASK_COUNT)) }
        : undefined,
    answer: generateText(random, generateInteger(30, 250)),
  }));
  return { turns, generateSummary: () => generateText(random, 250) };
}
