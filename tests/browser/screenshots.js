// node screenshots.js FOLDER [PART...]: pictures the pages of the scene, light, dark and on a phone.
// With PARTs, only the pictures whose file name holds one.
import { NAMES, populate } from "./scene.js";
import { Daemon, launchBrowser } from "./support.js";

const SCREENS = {
  light: { viewport: { width: 1220, height: 760 } },
  dark: { viewport: { width: 1220, height: 760 }, colorScheme: "dark" },
  phone: { viewport: { width: 390, height: 800 }, isMobile: true },
};
const [folder, ...chosen] = process.argv.slice(2);

const daemon = await Daemon.start();
const browser = await launchBrowser();
try {
  await populate(daemon);
  for (const [screen, options] of Object.entries(SCREENS)) {
    const page = await browser.newPage({ ...options, locale: "en-GB" });
    page.on("pageerror", console.error);
    for (const name of ["", ...NAMES]) {
      const file = `${screen}-${name.replace("/", "-") || "overview"}.png`;
      if (chosen.length > 0 && !chosen.some((part) => file.includes(part))) continue;
      await page.goto(`${daemon.url}?name=${name}`);
      await page
        .locator(name ? ".chart:has-text('density') :is(canvas, .excuse):visible" : "tr:last-child svg")
        .waitFor();
      await page.waitForTimeout(500);
      await page.screenshot({ path: `${folder}/${file}`, fullPage: true });
    }
    await page.close();
  }
} finally {
  await browser.close();
  await daemon.remove();
}
