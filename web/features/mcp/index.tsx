import { Plug } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  publicPages: [{ path: "/connect", component: createLazyComponent(() => import("./consent.tsx"), "ConsentPage") }],
  settings: [
    {
      page: "connected-apps",
      label: "Connected apps",
      group: "Personal",
      icon: Plug,
      order: 60,
      component: createLazyComponent(() => import("./connected-apps.tsx"), "ConnectedAppsPage"),
    },
  ],
});
