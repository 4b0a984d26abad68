/** Returns the events that a Conversation or run socket has received. */
export const getSocketEvents = (socket) => socket.frames.flatMap((frame) => frame.events ?? []);

/** Returns the invalidations that a Workspace socket has received. */
export const getInvalidations = (socket) => socket.frames.flatMap((frame) => frame.hints ?? []);
