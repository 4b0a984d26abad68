import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";
import { StartLink } from "./link.tsx";

export default defineWebFeature({
  pages: [{ path: "/start", component: createLazyComponent(() => import("./next-steps.tsx"), "StartPage") }],
  slots: {
    "sidebar.footer": StartLink,
    "discuss.welcome": createLazyComponent(() => import("./next-steps.tsx"), "WelcomeSteps"),
  },
});
