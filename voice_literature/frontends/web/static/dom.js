// A minimal virtual DOM. A matched element is updated in place, never recreated, so it keeps focus
// and is not announced again. Strings become text nodes and are never parsed as HTML.

/**
 * @typedef {{tag: string, props: Record<string, any>, children: (VNode | string)[]}} VNode
 * @typedef {VNode | string | false | null | undefined} Child
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
/**
 * The virtual node that each element was last updated to.
 * @type {WeakMap<Node, VNode>}
 */
const renderedNodes = new WeakMap();

/**
 * Creates a virtual node (the hyperscript convention). Falsy children are omitted.
 * @param {string} tag
 * @param {Record<string, any>} [props] Attributes, except `key` (identity among siblings), `vars`
 *   (CSS custom properties), and `checked` and the `on…` handlers (DOM properties).
 * @param {...(Child | Child[])} children
 * @returns {VNode}
 */
export function h(tag, props = {}, ...children) {
  return { tag, props, children: children.flat().flatMap((child) => (child ? [child] : [])) };
}

/**
 * Returns a span whose `text` is exposed only to screen readers.
 * @param {string} text
 */
export function renderHiddenText(text) {
  return h("span", { class: "visually-hidden" }, text);
}

/**
 * Updates the child nodes of `parent` to match `children`, reusing nodes by tag and key.
 * @param {Element} parent
 * @param {(VNode | string)[]} children
 */
export function patchChildren(parent, children) {
  const unmatched = [...parent.childNodes];
  const nodes = children.map((child) => {
    const key = getMatchKey(child);
    const index = unmatched.findIndex((node) => getMatchKey(renderedNodes.get(node)) === key);
    return index < 0 ? createNode(parent, child) : unmatched.splice(index, 1)[0];
  });
  for (const node of unmatched) node.remove();
  nodes.forEach((node, index) => {
    updateNode(node, children[index]);
    const current = parent.childNodes[index] ?? null;
    if (current !== node) parent.insertBefore(node, current);
  });
}

/**
 * Returns the key by which `child` is matched to an existing node. All text nodes share one key.
 * @param {VNode | string | undefined} child
 */
function getMatchKey(child) {
  return typeof child === "object" ? `${child.tag} ${child.props.key ?? child.props.id}` : "";
}

/**
 * Creates an empty, detached node for `child`, in the namespace that `parent` requires.
 * @param {Element} parent
 * @param {VNode | string} child
 */
function createNode(parent, child) {
  if (typeof child === "string") return document.createTextNode(child);
  return child.tag === "svg" || parent instanceof SVGElement
    ? document.createElementNS(SVG_NAMESPACE, child.tag)
    : document.createElement(child.tag);
}

/**
 * Updates the props and descendants of `node` to match `child`.
 * @param {Node} node
 * @param {VNode | string} child
 */
function updateNode(node, child) {
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const previous = renderedNodes.get(node);
  if (previous === child) return;
  renderedNodes.set(node, child);
  for (const name of Object.keys({ ...previous?.props, ...child.props })) {
    const value = child.props[name];
    // The player also changes `checked`, so the previous prop does not tell its current value.
    if (value !== previous?.props[name] || name === "checked") setProp(element, name, value);
  }
  patchChildren(element, child.children);
}

/**
 * Applies one prop. A falsy `value` other than 0 removes the attribute, but an ARIA attribute is
 * removed only by `undefined`.
 * @param {HTMLElement} element
 * @param {string} name
 * @param {any} value
 */
function setProp(element, name, value) {
  if (name === "key") return;
  if (name === "vars") {
    for (const [variable, variableValue] of Object.entries(value ?? {})) {
      element.style.setProperty(`--${variable}`, variableValue);
    }
  } else if (name.startsWith("on") || name === "checked") {
    Object.assign(element, { [name]: value ?? null });
  } else if (name.startsWith("aria-") ? value === undefined : !value && value !== 0) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}
