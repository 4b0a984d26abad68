import { appHandlers } from "./apps.ts";
import { capabilityHandlers } from "./capabilities.ts";
import { chatHandlers } from "./chat.ts";
import { itemThreadHandlers } from "./threads.ts";

export const itemsHandlers = { ...chatHandlers, ...capabilityHandlers, ...itemThreadHandlers, ...appHandlers };
