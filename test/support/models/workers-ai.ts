const errorCodesByStatus = { 400: 5004, 404: 5007, 413: 5021, 429: 3040 };

/** A fake Workers AI binding. `run` takes a chat completions body and returns its stream, or throws "code: message". */
export const createFakeAiBinding = (baseUrl) => ({
  async run(model, inputs, { signal }) {
    const body = JSON.stringify({ model, ...inputs });
    const response = await fetch(`${baseUrl}/chat/completions`, { method: "POST", body, signal });
    if (response.status < 300) return response.body;
    throw new Error(`${errorCodesByStatus[response.status] ?? 3043}: ${await response.text()}`);
  },
});
