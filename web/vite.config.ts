import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { alias: { entities: "/ui/entities.ts" } },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The Content-Security-Policy allows no `data:` fonts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: {
      // Lets a page import one export from an index file without bundling the others.
      treeshake: { moduleSideEffects: [{ test: /\/(web\/(ui|shell)|shared)\/.*\.tsx?$/, sideEffects: false }] },
    },
  },
});
