import { conversationScenario } from "../../test/support/scale/conversation.ts";
import { measureScaling } from "../support/scaling.ts";

export default () => measureScaling(conversationScenario);
