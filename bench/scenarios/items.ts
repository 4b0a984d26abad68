import { itemsScenario } from "../../test/support/scale/items.ts";
import { measureScaling } from "../support/scaling.ts";

export default () => measureScaling(itemsScenario);
