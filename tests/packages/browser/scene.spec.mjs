import { expect, test } from "@playwright/test";
import { assertTessera } from "tessera-gl";

test("three.js draws on Tessera", async ({ page }, { project }) => {
  await page.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname;
    return route.fulfill({ path: name === "/" ? "scene.html" : `node_modules/three/build${name}` });
  });
  await page.goto("http://scene.test/");
  await expect(page).toHaveTitle("drawn", { timeout: 60000 });
  expect(await assertTessera(page)).toContain(`${project.name} thread`);
  await page.screenshot({ path: `${project.name}.png` });
});
