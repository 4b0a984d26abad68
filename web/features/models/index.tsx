import { Bot, Cpu } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  settings: [
    {
      page: "models",
      label: "Model providers",
      group: "Models and Agents",
      icon: Cpu,
      order: 10,
      component: createLazyComponent(() => import("./providers.tsx"), "ProvidersPage"),
    },
    {
      page: "agents",
      label: "Agents",
      group: "Models and Agents",
      icon: Bot,
      order: 20,
      component: createLazyComponent(() => import("./agents.tsx"), "AgentsPage"),
    },
  ],
});
