// The only ways in which text enters the page. None of them parses markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Changes only what differs, so that focus and a selection survive a poll and a screen reader doesn't repeat itself.
 * @param {Node} parent
 * @param {...(string | Node)} children
 */
export function setChildren(parent, ...children) {
  const wanted = children
    .filter((child) => child !== "")
    .map((child) => (typeof child === "string" ? new Text(child) : child));
  const present = [...parent.childNodes];
  // What is equal at the end stays too, when something before it comes or goes.
  while (present.at(-1)?.isEqualNode(wanted.at(-1) ?? null)) {
    wanted.pop();
    present.pop();
  }
  const end = parent.childNodes.item(present.length);
  wanted.forEach((node, i) => (present[i] ? patch(present[i], node) : parent.insertBefore(node, end)));
  present.slice(wanted.length).forEach((node) => node.remove());
}

/**
 * Makes `node` equal to `wanted`, which is used up.
 * @param {ChildNode} node
 * @param {Node} wanted
 */
export function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (!(node instanceof HTMLElement && wanted instanceof HTMLElement && node.tagName === wanted.tagName)) {
    return node.replaceWith(wanted);
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (value === null) node.removeAttribute(name);
    // The page's security policy forbids setting this one as an attribute.
    else if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  setChildren(node, ...wanted.childNodes);
}

/**
 * @param {Element} parent
 * @param {string} text
 */
export function setText(parent, text) {
  if (parent.textContent !== text) parent.textContent = text;
}

/**
 * A message, with what it has in backticks set as code. Each word is a piece of its own, so that a
 * selected name stays selected while the figures around it change.
 * @param {string} message
 * @returns {(string | Node)[]}
 */
export function prose(message) {
  return message
    .split(/`([^`]*)`/)
    .flatMap(
      /** @returns {(string | Node)[]} */ (part, i) => (i % 2 ? [element("code", "", part)] : part.split(/(?<= )/)),
    );
}

/**
 * @template {HTMLElement} Made
 * @param {Made} made
 * @param {Record<string, string>} data
 */
export function withData(made, data) {
  Object.assign(made.dataset, data);
  return made;
}

/** @param {number} share From 0 to 1. */
export function bar(share) {
  const made = element("span", "bar", element("span"));
  made.style.setProperty("--share", String(share));
  return made;
}
