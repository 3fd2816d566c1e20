// What browser tests share: Chromium from the PATH or $CHROMIUM, and pages that must stay quiet and offline.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function startBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  assert.ok(executablePath, "these tests need Chromium: install it, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Opens `url` offline and runs `check` on it. Fails if the page logs an error, or asks for anything else. */
export async function withPage(browser, url, options, check) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 900 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && faults.push(`requested ${request.url()}`));
  try {
    await page.goto(url);
    await check(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
