import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../../service/facedown/server/static",
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.txt" },
    rollupOptions: { output: { entryFileNames: "table.js", assetFileNames: "table[extname]" } },
  },
  server: { proxy: { "/facedown.v1.MatchService": "http://127.0.0.1:8080" } },
});
