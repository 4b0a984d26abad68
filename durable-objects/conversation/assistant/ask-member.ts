import { z } from "zod";
import { defineTool } from "../tool.ts";

export const askMemberTool = defineTool({
  name: "ask_member",
  label: "Ask a question",
  description: "Ask the member for a detail that you need, and wait for the answer.",
  effect: "read",
  input: z.object({
    question: z.string().min(1).max(1600),
    options: z.array(z.string().min(1).max(200)).max(7).optional(),
  }),
  run(_, { input: { question, options = [] }, answer }) {
    const choices = options.map((label, index) => ({ id: `option_${index + 1}`, label }));
    if (answer === undefined)
      return {
        result: null,
        summary: "Asked a question",
        question: { prompt: question, options: choices, allowFreeText: true },
      };
    return { result: { answer: choices.find(({ id }) => id === answer)?.label ?? answer }, summary: "Got your answer" };
  },
});
