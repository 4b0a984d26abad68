import { SlidersHorizontal } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  settings: [
    {
      page: "preferences",
      group: "Personal",
      label: "Preferences",
      icon: SlidersHorizontal,
      order: 15,
      component: createLazyComponent(() => import("./page.tsx"), "PreferencesPage"),
    },
  ],
  slots: { background: createLazyComponent(() => import("./push.tsx"), "PushSubscriptionRenewer") },
});
