import { Download, History, Upload } from "lucide-react";
import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  settings: [
    {
      page: "history",
      group: "Personal",
      label: "Your history",
      icon: History,
      order: 90,
      component: createLazyComponent(() => import("./history-page.tsx"), "HistoryPage"),
    },
    {
      page: "import",
      group: "Workspace",
      label: "Import Tasks",
      icon: Upload,
      order: 80,
      role: "member",
      component: createLazyComponent(() => import("./import/page.tsx"), "ImportPage"),
    },
    {
      page: "export",
      group: "Workspace",
      label: "Export and move",
      icon: Download,
      order: 90,
      component: createLazyComponent(() => import("./export-page.tsx"), "ExportPage"),
    },
  ],
});
