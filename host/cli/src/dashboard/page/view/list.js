// A list whose items are changed in place, and that holds still while someone points at it or works in it.

import { patch } from "./dom.js";

const canHover = matchMedia("(hover: hover)");

/**
 * Draws without moving the item that is held, although what is above it grows and shrinks with what it says.
 * @param {() => void} draw
 */
export function keepingPlace(draw) {
  const list = document.querySelector(".is-held");
  if (!(list instanceof HTMLElement)) return draw();
  const item = list.querySelector(":scope > :is(:hover, :focus-within)") ?? list;
  const top = item.getBoundingClientRect().top;
  draw();
  list.style.marginTop = "";
  const moved = () => item.getBoundingClientRect().top - top;
  if (!list.matches(".is-held") || !item.isConnected) return;
  scrollBy(0, moved());
  // At the top of the page there is no room to scroll back.
  list.style.marginTop = `${Math.max(-moved(), 0)}px`;
}

export class SteadyList {
  #list;
  /** @type {Map<string, HTMLElement>} In the order that they should have. */
  #items = new Map();

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
    // A timeout lets the focus arrive wherever it is going.
    const settle = () => setTimeout(() => this.#arrange());
    for (const event of ["pointerenter", "pointerleave", "focusin", "focusout"]) list.addEventListener(event, settle);
    document.addEventListener("selectionchange", settle);
  }

  /** @param {[key: string, item: HTMLElement][]} wanted In order. */
  show(wanted) {
    const previous = this.#items;
    this.#items = new Map();
    for (const [key, item] of wanted) {
      const kept = previous.get(key);
      if (kept) patch(kept, item);
      else this.#list.append(item);
      this.#items.set(key, kept ?? item);
    }
    previous.forEach((item, key) => this.#items.has(key) || item.remove());
    this.#arrange();
  }

  #isHeld() {
    const selection = getSelection();
    return (
      (canHover.matches && this.#list.matches(":hover")) ||
      this.#list.matches(":has(:focus-visible)") ||
      (selection?.type === "Range" && this.#list.contains(selection.anchorNode))
    );
  }

  #arrange() {
    const [items, held] = [[...this.#items.values()], this.#isHeld()];
    const present = [...this.#list.children];
    const inOrder = items.every((item, i) => item === present[i]);
    this.#list.classList.toggle("is-paused", held && !inOrder);
    this.#list.classList.toggle("is-held", held);
    if (held) return;
    this.#list.style.marginTop = "";
    if (inOrder) return;
    const focused = document.activeElement;
    let next = this.#list.firstElementChild;
    for (const item of items) {
      if (item === next) next = item.nextElementSibling;
      else this.#list.insertBefore(item, next);
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }
}
