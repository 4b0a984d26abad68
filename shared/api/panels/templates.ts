import type { DiscussionInput } from "./schemas.ts";

export const panelTemplateNames = ["debate", "reflect", "best_of_n"] as const;
export type PanelTemplateName = (typeof panelTemplateNames)[number];

const createSamplingParticipant = (name: string, temperature: number) => ({
  name,
  temperature,
  prompt: "Give your own best answer, with the reasoning that supports it.",
});

/** Presets for new panels. Discuss can also run them without a saved panel. */
export const panelTemplates: Record<PanelTemplateName, Omit<DiscussionInput, "ai_provider_id">> = {
  debate: {
    name: "Debate",
    description: "Three views, formed independently, then a round of rebuttal.",
    max_rounds: 2,
    mode: "parallel",
    participants: [
      { name: "Advocate", prompt: "Make the strongest honest case in favour. Answer the objections raised so far." },
      { name: "Skeptic", prompt: "Find the weakest assumption and show what follows if it is wrong." },
      { name: "Pragmatist", prompt: "Weigh cost, effort and risk, and propose the smallest step worth taking." },
    ],
  },
  reflect: {
    name: "Reflect",
    description: "One draft, which the synthesis criticises and revises.",
    participants: [{ name: "Author", prompt: "Write a careful first answer." }],
    synthesis: {
      prompt:
        "Check this draft for mistakes, gaps and unclear wording, then reply with the revised answer alone.\n\nTopic:\n{topic}\n\nDraft:\n{steps.deliberation}",
    },
  },
  best_of_n: {
    name: "Best of N",
    description: "Independent answers, ranked blind, with the best one improved by the rest.",
    mode: "parallel",
    blind_review: true,
    participants: [
      createSamplingParticipant("Careful", 0.2),
      createSamplingParticipant("Balanced", 0.6),
      createSamplingParticipant("Bold", 1),
    ],
    synthesis: {
      prompt:
        "Choose the best of these answers and improve it with what the others got right. Reply with that answer alone.\n\nTopic:\n{topic}\n\nAnswers:\n{steps.deliberation}\n\nHow their authors ranked them:\n{steps.review}",
    },
  },
};
