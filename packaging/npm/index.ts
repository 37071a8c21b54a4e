// Launch options that make Chromium draw with Tessera, for Playwright and Puppeteer.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** The path of the `tessera` command. */
export const command: string = join(__dirname, "bin", "tessera");

export interface DriverOptions {
  /** Threads that render. By default, one for each core that is free. */
  threads?: number;
  device?: "cpu" | "cuda" | `cuda:${number}`;
  /** The environment to start from. By default, that of this process. */
  env?: Record<string, string | undefined>;
}

export interface BrowserOptions extends DriverOptions {
  /** More of Chromium's switches. */
  args?: string[];
}

/** The part of a page that Playwright and Puppeteer have in common. */
export interface Page {
  evaluate(expression: string): Promise<unknown>;
}

const SWITCHES = [
  // ANGLE, the layer under WebGL, then loads libEGL.so.1, which needs no display.
  "--use-gl=angle",
  "--use-angle=gles-egl",
  "--enable-gpu",
  "--ignore-gpu-blocklist",
  // Without Tessera a page then has no WebGL, where it would have SwiftShader's in silence.
  "--disable-software-rasterizer",
];

/** The environment of a program that is to draw with Tessera. */
export function environment({ threads, device, env = process.env }: DriverOptions = {}): Record<string, string> {
  const options = Object.entries({ threads, device }).filter(([, value]) => value !== undefined);
  const output = execFileSync(
    command,
    ["run", ...options.map(([name, value]) => `--${name}=${String(value)}`), "--", "/usr/bin/env", "-0"],
    { env, encoding: "utf8", stdio: "pipe" },
  );
  const variables = output.split("\0").filter((variable) => variable.includes("="));
  return Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2) as [string, string]));
}

/** For `chromium.launch()`, Playwright's `use.launchOptions` and `puppeteer.launch()`. It leaves the sandbox alone. */
export function launchOptions(options: BrowserOptions = {}): { args: string[]; env: Record<string, string> } {
  return { args: [...SWITCHES, ...(options.args ?? [])], env: environment(options) };
}

/** The name of what draws a page's WebGL, or null if it has none. */
export async function renderer(page: Page): Promise<string | null> {
  const name = await page.evaluate(`(() => {
    const gl = document.createElement("canvas").getContext("webgl");
    const name = gl && gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
    gl?.getExtension("WEBGL_lose_context")?.loseContext();
    return name;
  })()`);
  return typeof name === "string" ? name : null;
}

/** Throws unless Tessera draws the page's WebGL. Gives the renderer's name. */
export async function assertTessera(page: Page): Promise<string> {
  const name = await renderer(page);
  if (name?.includes("Tessera")) return name;
  const fact = name === null ? "The page has no WebGL" : `WebGL is drawn by ${name}, and not by Tessera`;
  throw new Error(`${fact}. Launch Chromium with both the args and the env of launchOptions().`);
}
