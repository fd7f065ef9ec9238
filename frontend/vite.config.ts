import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  // The server fills in <base href>, so one build works under any base path.
  base: "./",
  plugins: [react(), tailwindcss()],
  resolve: {
    tsconfigPaths: true,
    alias: { "@repository": decodeURIComponent(new URL("..", import.meta.url).pathname) },
  },
  build: {
    // The content security policy does not allow fonts as data URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // Otherwise whatever the first screen shares with a later one is a request of its own.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } } },
  },
  server: {
    fs: { allow: [".", "../docs", "../README.md"] },
    proxy: { "/api": { target: "http://127.0.0.1:3000", changeOrigin: false } },
  },
});
