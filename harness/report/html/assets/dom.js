// Helpers for the DOM. User-supplied text is inserted only as text nodes, never as HTML.

/**
 * Returns the first element that matches `selector`. Throws unless it is an instance of `elementType`.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} elementType
 * @returns {T}
 */
function getElement(selector, elementType) {
  const element = document.querySelector(selector);
  if (!(element instanceof elementType)) throw new Error(`expected ${elementType.name} at ${selector}, got ${element}`);
  return element;
}

/** @type {(selector: string, text: string) => void} */
function setText(selector, text) {
  getElement(selector, HTMLElement).textContent = text;
}

/** @type {(selector: string, isVisible: boolean) => void} */
function setVisible(selector, isVisible) {
  getElement(selector, HTMLElement).hidden = !isVisible;
}

/** @type {(name: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => HTMLElement} */
function createElement(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/** @type {(parent: Element, name: string, attributes: Record<string, string | number>, text?: string) => Element} */
function appendSvgElement(parent, name, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  if (text !== undefined) element.textContent = text;
  parent.append(element);
  return element;
}

/**
 * Scrolls `list`, which is the offset parent of `element`, until `element` is inside it. The page does not scroll.
 * @type {(list: HTMLElement, element: HTMLElement) => void}
 */
function scrollListTo(list, element) {
  const minScrollTop = element.offsetTop + element.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, minScrollTop), element.offsetTop);
}

/**
 * Returns the lowercase words of the search box at `selector`.
 * @type {(selector: string) => string[]}
 */
const getSearchTerms = (selector) => getElement(selector, HTMLInputElement).value.toLowerCase().match(/\S+/g) ?? [];

/** @type {(count: number, noun: string) => string} */
const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
