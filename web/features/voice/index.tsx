import { createLazyComponent, defineWebFeature } from "../../shell/feature.ts";

export default defineWebFeature({
  slots: {
    "composer.buttons": createLazyComponent(() => import("./buttons.tsx"), "VoiceButtons"),
    "composer.tray": createLazyComponent(() => import("./bar.tsx"), "VoiceBar"),
  },
});
