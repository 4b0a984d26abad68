import { workScenario } from "../../test/support/scale/work.ts";
import { measureScaling } from "../support/scaling.ts";

export default () => measureScaling(workScenario);
