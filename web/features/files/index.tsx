import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  parts: { attachments: createLazyComponent(() => import("./attachments.tsx"), "AttachmentList") },
  slots: { "composer.tray": createLazyComponent(() => import("./tray.tsx"), "AttachmentTray") },
});
