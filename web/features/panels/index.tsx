import { UsersRound } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  navigation: [{ path: "/panels", label: "Panels", icon: UsersRound, order: 60 }],
  pages: [
    { path: "/panels", component: createLazyComponent(() => import("./panels.tsx"), "PanelsPage") },
    { path: "/panels/new", component: createLazyComponent(() => import("./editor.tsx"), "NewPanelPage") },
    { path: "/panels/runs/:id", component: createLazyComponent(() => import("./run.tsx"), "RunPage") },
    { path: "/panels/:id/edit", component: createLazyComponent(() => import("./editor.tsx"), "EditPanelPage") },
    { path: "/panels/:id", component: createLazyComponent(() => import("./panel.tsx"), "PanelPage") },
  ],
  parts: { panel_run: createLazyComponent(() => import("./card.tsx"), "PanelRunCard") },
});
