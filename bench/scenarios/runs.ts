import { runsScenario } from "../../test/support/scale/runs.ts";
import { measureScaling } from "../support/scaling.ts";

export default () => measureScaling(runsScenario);
