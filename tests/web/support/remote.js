// A page that tests/src/browser.rs steers, with one order on each line of standard input.

import { createInterface } from "node:readline";
import { launch, openPage } from "./browser.js";

const [url, password] = process.argv.slice(2);
const browser = await launch();
/** @type {() => Promise<void>} */
let check = async () => {};
const page = await openPage({ after: (last) => (check = last) }, browser, url, {
  httpCredentials: { username: "", password },
});

/** @type {Record<string, (selector: string, text: string) => Promise<unknown>>} */
const ORDERS = {
  shows: (selector, pattern) =>
    page
      .locator(selector, { hasText: new RegExp(pattern) })
      .first()
      .waitFor(),
  click: (selector, pattern) =>
    page
      .locator(selector, { hasText: new RegExp(pattern) })
      .first()
      .click(),
  value: (...wanted) =>
    page.waitForFunction(([selector, text]) => document.querySelector(selector).value === text, wanted),
};

try {
  for await (const line of createInterface(process.stdin)) {
    const [verb, selector, text] = JSON.parse(line);
    const failure = async () => `the page shows ${JSON.stringify(await page.locator("body").innerText())}`;
    console.log(await ORDERS[verb](selector, text).then(() => "ok", failure));
  }
  await check();
} finally {
  await browser.close();
}
