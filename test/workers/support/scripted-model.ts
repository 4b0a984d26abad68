import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";

/** Builds a scripted reply that calls the tool `name` with `args`. */
export const buildToolCallReply = (name, args = {}) => ({ calls: [{ name, arguments: args }] });

/** Creates a team whose default model sends `replies`. The returned `member` is the team's owner. */
export async function createTeamWithModel(replies, providerFields = {}, teamOptions = undefined) {
  const member = await createTeam(teamOptions);
  return { member, model: await setUpScriptedModel(member, replies, providerFields) };
}

/** Like `createTeamWithModel`, but the Workspace contains the sample Project ASG. */
export const createSampleTeamWithModel = (replies, providerFields = {}) =>
  createTeamWithModel(replies, providerFields, { sampleData: true });

export const getLastModelRequest = async (model) => (await model.getRequests()).at(-1);

/** Returns the unparsed content of each tool message in a model request. */
export const getToolResultTexts = (request) =>
  request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** Returns the parsed JSON of each tool message in a model request. */
export const getToolResults = (request) => getToolResultTexts(request).map((text) => JSON.parse(text));
