// Baseline built on Cloudflare's Agents SDK, configured as in its README, with the last 20 messages as context.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AIChatAgent } from "@cloudflare/ai-chat";
import { routeAgentRequest } from "agents";
import { convertToModelMessages, streamText } from "ai";

export class Chat extends AIChatAgent {
  async onChatMessage(_onFinish, { abortSignal }) {
    const provider = createOpenAICompatible({ name: "bench", baseURL: this.env.MODEL_BASE_URL });
    const messages = await convertToModelMessages(this.messages.slice(-20));
    return streamText({ model: provider("bench"), messages, abortSignal }).toUIMessageStreamResponse();
  }

  /** Seeds the history with the messages in the request body. */
  async onRequest(request) {
    await this.persistMessages(await request.json());
    return new Response();
  }
}

export default { fetch: routeAgentRequest };
