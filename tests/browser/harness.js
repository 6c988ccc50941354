// Opens reports in headless Chromium.

import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { findProgram } from "./programs.js";

/** @import { Page } from "playwright-core" */

const browser = await chromium.launch({
  executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser"]),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
});
after(() => browser.close());

/**
 * Runs `use` at 1280x720, and fails on any message, error, dialog or request for another file.
 * @type {(address: string, use: (page: Page) => Promise<void>) => Promise<void>}
 */
export async function withPage(address, use) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  /** @type {unknown[]} */
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error));
  page.on("dialog", (dialog) => {
    problems.push(dialog.message());
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!request.isNavigationRequest()) problems.push(request.url());
  });
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** @type {(page: Page, keys: string) => Promise<void>} */
export async function press(page, keys) {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
}

/** @type {(page: Page, selector: string) => Promise<string[]>} With single spaces. */
export async function textsOf(page, selector) {
  const texts = await page.locator(selector).allTextContents();
  return texts.map((text) => text.replace(/\s+/g, " ").trim());
}

/** @type {(page: Page, selector: string) => Promise<Box>} */
export async function boxOf(page, selector) {
  const box = await page.locator(selector).boundingBox();
  assert.ok(box, `${selector} is shown`);
  return box;
}

/** @type {(outer: Box, inner: Box) => boolean} */
export function contains(outer, inner) {
  const isInWidth = outer.x <= inner.x && inner.x + inner.width <= outer.x + outer.width;
  return isInWidth && outer.y <= inner.y && inner.y + inner.height <= outer.y + outer.height;
}
