// Runs one test in both Chromium and Firefox. Playwright cannot drive a stock Firefox.
/* global requestAnimationFrame */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { findProgram } from "./programs.js";

/** @import { KeyInput, Page } from "puppeteer-core" */

const LAUNCH_TIMEOUT = 120_000;
const browsers = {
  Chromium: await puppeteer.launch({
    executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser"]),
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
    timeout: LAUNCH_TIMEOUT,
  }),
  Firefox: await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram("FIREFOX", ["firefox", "firefox-esr"]),
    extraPrefsFirefox: { "network.dns.disabled": true },
    timeout: LAUNCH_TIMEOUT,
  }),
};
after(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

/**
 * Runs `use` at 1280x720, and fails on any message or error.
 * @type {(name: string, addressOf: () => string, use: (page: Page) => Promise<void>) => void}
 */
export function testInBoth(name, addressOf, use) {
  for (const [browserName, browser] of Object.entries(browsers)) {
    test(`${name}, in ${browserName}`, async () => {
      const page = await browser.newPage();
      /** @type {unknown[]} */
      const problems = [];
      page.on("console", (message) => problems.push(message.text()));
      page.on("pageerror", (error) => problems.push(error));
      try {
        await page.setViewport({ width: 1280, height: 720 });
        await page.goto(addressOf());
        await use(page);
      } finally {
        await page.close();
        assert.deepEqual(problems, []);
      }
    });
  }
}

/** @type {(page: Page, keys: string) => Promise<void>} */
export async function press(page, keys) {
  for (const key of keys.split(" ")) await page.keyboard.press(/** @type {KeyInput} */ (key));
}

/** @type {(page: Page, selector: string) => Promise<string[]>} With single spaces. */
export async function textsOf(page, selector) {
  const texts = await page.$$eval(selector, (all) => all.map((each) => each.textContent));
  return texts.map((text) => text.replace(/\s+/g, " ").trim());
}

/** @type {(page: Page, selector: string) => Promise<Box[]>} */
export function boxesOf(page, selector) {
  return page.$$eval(selector, (all) => all.map((each) => each.getBoundingClientRect().toJSON()));
}

/** @type {(page: Page, selector: string, frame: string) => Promise<boolean>} */
export async function isInSight(page, selector, frame) {
  // The code is painted again at a scroll event, which comes with a later frame.
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  const [inner] = await boxesOf(page, selector);
  const [outer] = await boxesOf(page, frame);
  if (!inner || inner.height === 0) return false;
  const middle = inner.x + Math.min(inner.width, outer.width) / 2;
  const isInWidth = outer.x <= middle && middle <= outer.x + outer.width;
  return isInWidth && outer.y <= inner.y + 1 && inner.y + inner.height <= outer.y + outer.height;
}
