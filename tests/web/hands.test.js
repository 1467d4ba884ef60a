// The page under a keyboard, a pointer and a thumb, while polls keep changing it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawsAnew, figure, shows, showsVerdict, tileNames, watchFleet } from "./support/dashboard.js";

async function watchConverged(t, options) {
  const watched = await watchFleet(t, options);
  await showsVerdict(watched.page, "True · Converged");
  const order = await tileNames(watched.page);
  return { ...watched, order, last: order.at(-1), node: watched.fleet.nodes.indexOf(order.at(-1)) };
}

test("by keyboard: a tile stays put under the focus, and its address can be copied", async (t) => {
  const { fleet, page, order, last, node } = await watchConverged(t, { permissions: ["clipboard-read"] });
  const focused = () => page.evaluate(() => document.activeElement.querySelector(".name")?.textContent);
  // Past the two buttons, to the third tile.
  for (let i = 0; i < 5; i++) await page.keyboard.press("Tab");
  await fleet.steer(`${node} deploy v2`);
  await shows(page, "#fleet .still", "order paused");
  assert.deepEqual([await focused(), await tileNames(page)], [last, order]);

  await page.keyboard.press("Enter");
  const dialog = page.getByRole("dialog", { name: last });
  assert.equal(await figure(dialog, "Pending cells"), "100");
  // Past Close and the address.
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#copied", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), last);

  await fleet.steer(`${node} load pressured`);
  await shows(page, "dialog", "pressured");
  await page.keyboard.press("Escape");
  assert.equal(await focused(), last);
  await page.getByRole("button", { name: "Open file" }).focus();
  await shows(page, "#tiles li:first-child", last);
});

test("a tile stays under the pointer, whatever the cards above it do", async (t) => {
  const { fleet, page, last, node } = await watchConverged(t, { nodes: 12, viewport: { width: 700, height: 900 } });
  const tile = page.locator(".tile", { hasText: last });
  await tile.hover();
  await drawsAnew(page);
  const place = await tile.boundingBox();
  for (const command of [`${node} deploy ${"v".repeat(200)}`, "0 stop", "0 start", "deploy v3", "settle"]) {
    await fleet.steer(command);
    await drawsAnew(page);
    const { x, y } = await tile.boundingBox();
    assert.ok(x === place.x && Math.abs(y - place.y) < 3, `after ${command}: ${y} for ${place.y}`);
  }
  await fleet.steer(`${node} deploy v4`);
  await page.mouse.move(0, 0);
  await shows(page, "#tiles li:first-child", last);
});

test("a selection lasts while the figures around it change", async (t) => {
  const { fleet, page, last, node } = await watchConverged(t);
  await fleet.steer("deploy v2", ...[0, 1, 2].filter((other) => other !== node).map((other) => `${other} settle`));
  await shows(page, "#held-up-by", new RegExp(`^${last}$`));
  for (const [place, text] of [
    ["#cause", last],
    [".tile", last],
    ["#details-body", "deploy/chat/v2"],
  ]) {
    if (place === "#details-body") await page.locator(".tile").first().press("Enter");
    await page
      .locator(place)
      .first()
      .evaluate((element, wanted) => {
        const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && !texts.currentNode.data.includes(wanted));
        const at = texts.currentNode.data.indexOf(wanted);
        getSelection().setBaseAndExtent(texts.currentNode, at, texts.currentNode, at + wanted.length);
      }, text);
    const before = await page.locator(place).first().innerText();
    await fleet.steer("swap 10");
    await drawsAnew(page);
    assert.notEqual(await page.locator(place).first().innerText(), before);
    assert.equal(await page.evaluate(() => getSelection().toString()), text, place);
  }
});

test("on a phone the whole cause shows and nothing spills, however long a version is", async (t) => {
  const version = "w".repeat(256);
  const { fleet, page } = await watchFleet(t, { nodes: 6, args: ["--expect-version", version] });
  await fleet.steer(`0 deploy ${version}`, "1 stop", "2 fault recovering", "3 fault actor-stopped");
  await shows(page, "#cause", "3 of 6");
  for (const width of [375, 320]) {
    await page.setViewportSize({ width, height: 640 });
    const faults = await page.evaluate(() => {
      const card = document.getElementById("verdict");
      const spills = (e) => e.getBoundingClientRect().right > card.getBoundingClientRect().right - 8;
      const isCut = (e) => e.scrollHeight > e.clientHeight && getComputedStyle(e).overflowY !== "visible";
      return [...card.querySelectorAll("[id]")].filter((e) => spills(e) || isCut(e)).map(({ id }) => id);
    });
    assert.deepEqual([faults, await page.evaluate(() => document.documentElement.scrollWidth)], [[], width]);
  }
  await page.locator(".tile", { hasText: fleet.nodes[0] }).click();
  assert.ok(await page.getByRole("dialog").evaluate((dialog) => dialog.scrollWidth <= dialog.clientWidth));
});
