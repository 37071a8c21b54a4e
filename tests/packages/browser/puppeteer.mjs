// Prints what assertTessera() says of a browser with our options, and of one without them.
import puppeteer from "puppeteer-core";
import { assertTessera, launchOptions } from "tessera-gl";

const args = ["--host-resolver-rules=MAP * ~NOTFOUND", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];
for (const options of [launchOptions({ args }), { args }]) {
  const browser = await puppeteer.launch({ ...options, executablePath: process.env.CHROMIUM });
  console.log(await assertTessera(await browser.newPage()).catch(String));
  await browser.close();
}
