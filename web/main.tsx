import { createRoot } from "react-dom/client";
import { App } from "./shell/app.tsx";
import type { Feature } from "./shell/feature.ts";
import { applyTheme, getStoredTheme } from "./shell/theme.ts";

const features = import.meta.glob<Feature>("./features/*/index.tsx", { eager: true, import: "default" });

applyTheme(getStoredTheme());
createRoot(document.getElementById("root") as HTMLElement).render(<App features={Object.values(features)} />);
