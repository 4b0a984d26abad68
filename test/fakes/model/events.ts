export const splitInHalf = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

export const formatDataEvent = (event) => `data: ${JSON.stringify(event)}\n\n`;

export const formatNamedEvent = (event) => `event: ${event.type}\n${formatDataEvent(event)}`;
