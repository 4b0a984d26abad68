import type { ModelConfig } from "../../api/models/config.ts";
import { decryptText, encryptText } from "../platform/crypto.ts";
import type { Env } from "../platform/env.ts";
import type { ModelMessage, ModelReply } from "./types.ts";

/** Provider state can contain the model's reasoning, so it is stored encrypted and sent back only to the same model. */
interface EncryptedProviderState {
  model: string;
  sealed?: string;
  /**
   * True if the reply was generated without the states of earlier messages, which the provider had rejected. Its own
   * signature is valid only while they stay omitted.
   */
  discardsEarlierStates?: boolean;
}

const formatModelName = ({ provider, model }: ModelConfig) => `${provider} ${model}`;

const getEncryptedState = (message: ModelMessage) =>
  message.role === "assistant" ? (message.opaque as EncryptedProviderState | undefined) : undefined;

export const discardProviderState = (message: ModelMessage): ModelMessage =>
  message.role === "assistant" && message.calls?.length
    ? { ...message, opaque: undefined, isReasoningDiscarded: true }
    : message;

export function encryptProviderState(
  env: Env,
  config: ModelConfig,
  reply: ModelReply,
  { discardsEarlierStates }: { discardsEarlierStates: boolean },
): ModelReply {
  if (reply.calls.length === 0 || !(reply.opaque || discardsEarlierStates)) return reply;
  const state: EncryptedProviderState = { model: formatModelName(config) };
  if (reply.opaque) state.sealed = encryptText(env, JSON.stringify(reply.opaque));
  if (discardsEarlierStates) state.discardsEarlierStates = true;
  return { ...reply, opaque: state };
}

export function decryptProviderStates(env: Env, config: ModelConfig, messages: ModelMessage[]): ModelMessage[] {
  const firstValidIndex = messages.findLastIndex((message) => getEncryptedState(message)?.discardsEarlierStates);
  return messages.map((message, index) => {
    if (index < firstValidIndex) return discardProviderState(message);
    const state = getEncryptedState(message);
    if (!state) return message;
    if (state.model !== formatModelName(config)) return discardProviderState(message);
    try {
      return { ...message, opaque: state.sealed && JSON.parse(decryptText(env, state.sealed)) };
    } catch {
      // COLLOQUY_SECRET has changed since the state was stored.
      return discardProviderState(message);
    }
  });
}
