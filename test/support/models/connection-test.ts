export const testToolCall = { calls: [{ name: "get_test_code", arguments: { name: "connection" } }] };

/** The scripted replies of a model that passes the connection test. */
export const passingReplies = [testToolCall, "The code is K7Q4."];
