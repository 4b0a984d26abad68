import { expect, test } from "vitest";
import { createScriptedModel, sampleTools } from "../../support/models/adapters.ts";

test("Azure uses the Responses API", async () => {
  const model = await createScriptedModel("azure", ["Hello"]);
  expect((await model.requestReply({ tools: sampleTools })).text).toBe("Hello");
  expect(await model.getRequestDetails()).toMatchObject([{ path: "/v1/responses" }]);
});
