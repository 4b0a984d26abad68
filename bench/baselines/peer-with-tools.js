// The peer baseline with a system text and tools. `env.PROMPT` holds them, with the result of each expected tool call.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AIChatAgent } from "@cloudflare/ai-chat";
import { routeAgentRequest } from "agents";
import { convertToModelMessages, isStepCount, jsonSchema, streamText } from "ai";

export class Chat extends AIChatAgent {
  async onChatMessage(_onFinish, { abortSignal }) {
    const { system, tools, resultsByCallId } = this.env.PROMPT;
    const provider = createOpenAICompatible({ name: "bench", baseURL: this.env.MODEL_BASE_URL });
    const toToolEntry = ({ name, description, parameters }) => [
      name,
      {
        description,
        inputSchema: jsonSchema(parameters),
        execute: (_input, { toolCallId }) => resultsByCallId[toolCallId],
      },
    ];
    return streamText({
      model: provider("bench"),
      instructions: system,
      tools: Object.fromEntries(tools.map(toToolEntry)),
      stopWhen: isStepCount(2),
      messages: await convertToModelMessages(this.messages.slice(-20)),
      abortSignal,
    }).toUIMessageStreamResponse();
  }
}

export default { fetch: routeAgentRequest };
