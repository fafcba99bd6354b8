// Builds elements. Strings only ever become text nodes, so a name cannot turn into markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Replaces the children that differ, which leaves the focus and a selection in the others alone.
 * @param {Element} parent
 * @param {...(Node | string)} children
 */
export function fill(parent, ...children) {
  children.forEach((child, index) => {
    const fresh = typeof child === "string" ? new Text(child) : child;
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * @param {string} title
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function card(title, ...children) {
  return make("section", { class: "card" }, make("h2", {}, title), ...children);
}

/**
 * @param {string} text
 * @param {string} tone good, calm, warn or bad
 * @returns {HTMLElement}
 */
export function badge(text, tone) {
  return make("span", { class: `badge ${tone}` }, text);
}
