import { defineConfig } from "@playwright/test";
import { launchOptions } from "tessera-gl";

const args = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking", "--disable-component-update"];

export default defineConfig({
  workers: 1,
  projects: [1, 2].map((threads) => ({
    name: String(threads),
    use: {
      viewport: { width: 480, height: 320 },
      launchOptions: { ...launchOptions({ threads, args }), executablePath: process.env.CHROMIUM },
    },
  })),
});
