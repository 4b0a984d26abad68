import { UserRoundSearch } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  settings: [
    {
      page: "specialists",
      group: "Models and Agents",
      label: "Specialists",
      icon: UserRoundSearch,
      order: 30,
      component: createLazyComponent(() => import("./page.tsx"), "SpecialistsPage"),
    },
  ],
  parts: {
    specialist_run: createLazyComponent(() => import("./cards.tsx"), "SpecialistRunCard"),
    specialist_result: createLazyComponent(() => import("./cards.tsx"), "SpecialistResultCard"),
  },
});
