// Reading the dashboard's page as a person would.

import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after } from "node:test";
import { launch, openPage } from "./browser.js";
import { scratch, startDashboard, startFleet } from "./programs.js";

const folder = scratch();

export const browser = await launch();
after(() => browser.close());

/** A simulated fleet, its dashboard, and a page that shows it. */
export async function watchFleet(t, { nodes, args = [], interval, ...options } = {}) {
  const fleet = await startFleet(t, { nodes });
  const server = await startDashboard(t, fleet.nodes, args, { interval });
  return { fleet, server, page: await openPage(t, browser, server.url, options) };
}

/** Waits until the element has this text. */
export function shows(page, selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/** Waits for a verdict, such as `False · Converging`. */
export function showsVerdict(page, verdict) {
  return shows(page, "#condition", new RegExp(`^${verdict}$`));
}

/** The members, in the order of their tiles. */
export function tileNames(page) {
  return page.locator(".tile .name").allTextContents();
}

/** Waits until the page has drawn a poll that began after this call. */
export async function drawsAnew(page) {
  for (let i = 0; i < 3; i++) {
    await page.evaluate(() => {
      const chart = document.getElementById("chart-strip");
      return new Promise((done) =>
        new MutationObserver((_, self) => done(self.disconnect())).observe(chart, { childList: true }),
      );
    });
  }
}

/** How many elements are drawn in a shade of green. */
export function greens(page) {
  return page.evaluate(() => {
    const isGreen = (colour) => {
      const [red, green, blue] =
        colour
          .match(/^rgba?\((.*)\)/)?.[1]
          .split(",")
          .map(Number) ?? [];
      return green > red + 40 && green > blue + 40;
    };
    const styles = [...document.querySelectorAll("body *")]
      .filter((e) => e.checkVisibility())
      .map((e) => getComputedStyle(e));
    return styles.filter((style) => isGreen(style.color) || isGreen(style.backgroundColor)).length;
  });
}

/** Drags files or folders from the disk onto the page, and waits until they are the subject. */
export async function dropPaths(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "dragOver", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 99,
      y: 99,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await shows(page, "#subject", `${files.length > 1 ? "Files" : "File"}: ${basename(files[0])}`);
}

/** Saves a file and drops it on the page. Returns its path. */
export async function drop(page, name, content) {
  const path = join(folder, name);
  writeFileSync(path, content);
  await dropPaths(page, path);
  return path;
}

/** The value beside a term. */
export function figure(scope, term) {
  return scope.locator(`dt:text-is("${term}") + dd`).first().innerText();
}
