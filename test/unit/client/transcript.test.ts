import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MessageStore } from "../../../shared/client/conversation/message-store.ts";
import { buildQueryString, fillRoute } from "../../../shared/client/routes.ts";

const buildMessageRevision = (sequence, revision) => ({
  id: `msg_${sequence}`,
  sequence,
  revision,
  state: revision === 3 ? "final" : "pending",
  content: revision === 3 ? `Answer ${sequence}` : "",
});

describe("a transcript", () => {
  it("converges however its events and text are duplicated and reordered", () => {
    const sequences = [1, 2, 3, 4];
    const deliveries = sequences.flatMap((sequence) => [
      ...[1, 2, 3].map(
        (revision) => (transcript) => transcript.applyMessages([buildMessageRevision(sequence, revision)]),
      ),
      (transcript) => transcript.applyText(`msg_${sequence}`, 0, "Ans"),
    ]);
    const duplicatedDeliveries = [...deliveries, ...deliveries];
    const orderArbitrary = fc.shuffledSubarray(duplicatedDeliveries, { minLength: duplicatedDeliveries.length });
    const convergenceProperty = fc.property(orderArbitrary, (order) => {
      const transcript = new MessageStore();
      for (const deliver of order) deliver(transcript);
      expect(transcript.listInOrder()).toEqual(sequences.map((sequence) => buildMessageRevision(sequence, 3)));
      expect(transcript.getText("msg_2")).toBe("Answer 2");
    });
    fc.assert(convergenceProperty, { seed: 1, numRuns: 200 });
  });

  it("replaces text from an offset, and ignores text after a gap", () => {
    const transcript = new MessageStore();
    transcript.applyText("msg_1", 0, "Hello wrld");
    transcript.applyText("msg_1", 7, "orld");
    transcript.applyText("msg_1", 40, "lost");
    expect(transcript.getText("msg_1")).toBe("Hello world");
    transcript.applyText("msg_1", 0, "Again");
    expect(transcript.getText("msg_1")).toBe("Again");
  });
});

describe("a route", () => {
  it("keeps any value inside its own path segment", () => {
    const segmentProperty = fc.property(fc.string({ unit: "grapheme", minLength: 3 }), (task) => {
      const { path } = fillRoute("GET W/tasks/{task}/comments", { task }, "ws_1");
      const segments = new URL(path, "http://colloquy.test").pathname.split("/").map(decodeURIComponent);
      expect(segments.slice(4)).toEqual(["ws_1", "tasks", task, "comments"]);
    });
    fc.assert(segmentProperty, { seed: 1 });
    expect(() => fillRoute("DELETE W/tasks/{task}", { task: ".." }, "ws_1")).toThrow("needs a value for task");
    expect(() => fillRoute("GET W/tasks", {}, undefined)).toThrow("needs a value for workspace_id");
  });

  it("repeats the parameter for array values and omits null values", () => {
    expect(buildQueryString({ q: "a&b", types: ["task", "user"], cursor: null, limit: 0 })).toBe(
      "?q=a%26b&types=task&types=user&limit=0",
    );
  });
});
