import { setUpScriptedModel } from "./model.ts";

/**
 * Returns a persona prompt that a scripted reply's `when` can distinguish from the participant's name in a transcript.
 */
export const buildPersona = (name) => `Speak as ${name}!`;

export const buildParticipants = (...names) => names.map((name) => ({ name, prompt: buildPersona(name) }));

/** Creates a Project, a scripted model and a saved panel. `fields` override the panel's defaults. */
export async function createPanelFixture(owner, replies = [], fields = {}, providerFields = {}, scriptOptions = {}) {
  const model = await setUpScriptedModel(owner, replies, providerFields, scriptOptions);
  const project = await owner.requestOk("POST /api/v1/projects", { name: "Platform" });
  const baseFields = { project_id: project.id, name: "Review", ai_provider_id: model.providerId };
  const panel = await owner.requestOk("POST /api/v1/discussions", {
    ...baseFields,
    participants: buildParticipants("Ann", "Bob"),
    ...fields,
  });
  const runsPath = `/api/v1/discussions/${panel.id}/runs`;
  return {
    owner,
    model,
    project,
    baseFields,
    panel,
    runsPath,
    startPanelRun: (extraFields = {}, options = undefined) =>
      owner.requestOk(`POST ${runsPath}`, { topic: "Kafka?", ...extraFields }, options),
    /** Returns the last message of each request that the model received. */
    getPrompts: async () => (await model.getRequests()).map(({ messages }) => messages.at(-1).content),
  };
}

export const buildRunPath = (run) => `/api/v1/discussions/runs/${run.id}`;

export const getTurnStates = (run) => run.turns.map(({ state, error }) => error?.code ?? state);
