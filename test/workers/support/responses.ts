/** Returns `[status, code]` for a response. `code` is undefined if the body has no error. */
export const getStatusAndErrorCode = ({ status, body }) => [status, body?.error?.code];

/** Formats an error response as its status and code, such as `"404 not_found"`. */
export const formatStatusAndCode = (response) => getStatusAndErrorCode(response).join(" ");
