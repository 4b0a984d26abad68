import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { createPanelFixture } from "../../support/panels.ts";
import { createTeam } from "../../support/team.ts";

/** Creates a team, and returns the result of `createPanelFixture` for its owner. */
export const createTeamWithPanel = async (replies = [], panelFields = {}, providerFields = {}, scriptOptions = {}) =>
  createPanelFixture(await createTeam(), replies, panelFields, providerFields, scriptOptions);

export const getRunStub = ({ workspaceId }, run) => env.DISCUSSION_RUN.getByName(`${workspaceId}/${run.id}`);

export const abortRunObject = (team, run) =>
  runInDurableObject(getRunStub(team, run), (_, state) => state.abort()).catch(() => {});
