import initial from "./0000_initial.sql";
import messageContexts from "./0001_message_contexts.sql";

export default [initial, messageContexts];
