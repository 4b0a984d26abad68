import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { buildPanelTurnMessages } from "../../../durable-objects/discussion-run/messages.ts";
import {
  filterCompletedDeliberationTurns,
  getNextStageTurns,
  getPrecedingTurns,
  planTurns,
} from "../../../durable-objects/discussion-run/plan.ts";
import {
  buildReviewBallot,
  calculateReviewScores,
  parseReviewRanking,
  redactParticipantLabels,
} from "../../../durable-objects/discussion-run/review.ts";
import { estimateTotalTokens } from "../../../shared/server/models/tokens.ts";

const runOptions = { seed: 4, numRuns: 200 };

const buildRunConfig = (participantCount, rounds, mode = "sequential") => ({
  participants: Array.from({ length: participantCount }, (_, participantIndex) => ({
    label: `Voice ${participantIndex}`,
    prompt: null,
    model: null,
  })),
  synthesis: { prompt: null, model: null },
  rounds,
  mode,
  blindReview: false,
  limits: {},
});

const configArbitrary = fc.tuple(
  fc.integer({ min: 1, max: 5 }),
  fc.integer({ min: 1, max: 3 }),
  fc.constantFrom("sequential", "parallel"),
);
const completeTurn = (turn, text = "text") => ({ ...turn, state: "completed", text });
const buildCompletedTurns = (participantCount) =>
  filterCompletedDeliberationTurns(planTurns(buildRunConfig(participantCount, 2)).map((turn) => completeTurn(turn)));

describe("the order of turns", () => {
  it("runs one stage per round in parallel mode, and no participant sees its own stage or a later one", () => {
    fc.assert(
      fc.property(configArbitrary, ([participantCount, rounds, mode]) => {
        const config = buildRunConfig(participantCount, rounds, mode);
        const turns = planTurns(config);
        const completedTurns = turns.map((turn) => completeTurn(turn));
        let stageCount = 0;
        for (
          let stage = getNextStageTurns(config, turns);
          stage.length > 0;
          stage = getNextStageTurns(config, turns), stageCount++
        ) {
          for (const turn of stage)
            expect(getPrecedingTurns(config, turn, completedTurns)).toEqual(filterCompletedDeliberationTurns(turns));
          for (const turn of stage) turns[turn.index] = completeTurn(turn);
        }
        expect(stageCount).toBe((mode === "parallel" ? rounds : rounds * participantCount) + 1);
      }),
      runOptions,
    );
  });
});

/** Executes every turn of `runConfig`, and returns each turn with the messages that it was sent. */
function simulateRun(runConfig, maxTokens, getReplyText) {
  const state = { runConfig, topic: "Kafka?", turns: planTurns(runConfig), segmentsByTurn: {} };
  return state.turns.map((turn) => {
    const { messages, segments } = buildPanelTurnMessages(state, turn, maxTokens);
    state.turns[turn.index] = completeTurn(turn, getReplyText(turn));
    // The JSON round trip matches how segments are stored.
    if (segments) state.segmentsByTurn[turn.index] = JSON.parse(JSON.stringify(segments));
    return { turn, messages, precedingTurns: getPrecedingTurns(runConfig, turn, state.turns) };
  });
}

describe("a turn's messages", () => {
  it("fit the context window, include each preceding turn once, and are either extended or compacted", () => {
    const replyLengths = fc.array(fc.oneof(fc.nat(50), fc.nat(5000)), { minLength: 16, maxLength: 16 });
    const maxTokensArbitrary = fc.integer({ min: 2500, max: 40_000 });
    fc.assert(
      fc.property(configArbitrary, replyLengths, maxTokensArbitrary, (configArguments, lengths, maxTokens) => {
        const getReplyText = ({ index }) => `<${index}>${"語".repeat(lengths[index])}`;
        const requests = simulateRun(buildRunConfig(...configArguments), maxTokens, getReplyText);
        for (const { turn, messages, precedingTurns } of requests) {
          expect(estimateTotalTokens(messages)).toBeLessThanOrEqual(maxTokens);
          expect((JSON.stringify(messages).match(/<\d+>/g) ?? []).sort()).toEqual(
            precedingTurns.map(({ index }) => `<${index}>`).sort(),
          );
          if (messages.length === 1) continue;
          const previous = requests.findLast((other) => other.turn.seat === turn.seat && other.turn.round < turn.round);
          expect(messages.slice(0, -2)).toEqual(previous.messages);
        }
      }),
      runOptions,
    );
  });

  it("are compacted with enough room for the next round to extend them", () => {
    const requests = simulateRun(buildRunConfig(5, 3), 6000, () => "語".repeat(1450));
    const messageCounts = requests.filter(({ turn }) => turn.seat === 4).map(({ messages }) => messages.length);
    expect(messageCounts).toEqual([1, 1, 3]);
  });

  it("repeat a persona that contains {transcript}, filled with all turns so far", () => {
    const config = buildRunConfig(2, 2);
    config.participants[1].prompt = "Seen: [{transcript}]";
    const [, first, , second] = simulateRun(config, 6000, ({ index }) => `t${index}`);
    expect(second.messages[0]).toEqual(first.messages[0]);
    expect(second.messages[2].text).toContain("Seen: [Voice 0: t0\nVoice 1: t1\nVoice 0: t2]");
  });

  it("fit the context window when a template repeats the transcript", () => {
    const config = buildRunConfig(3, 2);
    config.participants[2].prompt = "{transcript} {transcript}";
    config.synthesis.prompt = "{steps.deliberation} {steps.deliberation} {steps.deliberation.last}";
    for (const { messages } of simulateRun(config, 6000, () => "語".repeat(5000)))
      expect(estimateTotalTokens(messages)).toBeLessThanOrEqual(6000);
  });
});

describe("blind review", () => {
  it.each([3, 4, 5])("shows each of %i answers once in each position, and never to its author", (participantCount) => {
    const ballots = Array.from({ length: participantCount }, (_, reviewer) =>
      buildReviewBallot(reviewer, buildCompletedTurns(participantCount)),
    );
    for (const [reviewer, ballot] of ballots.entries()) {
      expect(
        ballot.filter(({ seat: participantIndex, round }) => participantIndex !== reviewer && round === 1),
      ).toHaveLength(participantCount - 1);
    }
    for (let position = 0; position < participantCount - 1; position++) {
      expect(new Set(ballots.map((ballot) => ballot[position].seat)).size).toBe(participantCount);
    }
  });

  it("gives a tie when every reviewer just prefers what it read first", () => {
    const reviews = [0, 1, 2, 3].map((participantIndex) => ({
      seat: participantIndex,
      ranking: parseReviewRanking("RANKING: A, B, C", buildReviewBallot(participantIndex, buildCompletedTurns(4))),
    }));
    expect(calculateReviewScores(reviews).map(({ score }) => score)).toEqual([0.5, 0.5, 0.5, 0.5]);
  });

  it.each([
    ["Ranking: A, B\nOn reflection:\n**RANKING**: Answer B > Answer A", [2, 1]],
    ["RANKING:\n1. B\n2. A", [2, 1]],
    ["RANKING: A, A", null],
    ["RANKING: A", null],
    ["RANKING: A, B, C", null],
    ["B, A", null],
  ])("reads %j as %j", (review, expectedRanking) => {
    expect(parseReviewRanking(review, buildReviewBallot(0, buildCompletedTurns(3)))).toEqual(expectedRanking);
  });

  it("hides whole labels, whatever characters they contain", () => {
    expect(redactParticipantLabels("C++ (2) and Ann, not Annual or A", ["C++ (2)", "Ann", "A"])).toBe(
      "[a participant] and [a participant], not Annual or A",
    );
  });
});
