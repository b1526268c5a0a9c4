// Focus management. Focus moves only on the player's action, for a prompt that needs a certain key
// or typing, or when its element is removed.

/** For this long after focus falls back to a heading, new choices still take focus from it. */
const FALLBACK_TIMEOUT_MS = 3000;

/** @type {{element: Element | null, time: number}} */
let fallback = { element: null, time: 0 };

/** Adds the listeners that make focus behave alike in every browser. */
export function installFocusListeners() {
  // Safari does not focus a pressed button, so its removal would go unnoticed.
  document.addEventListener(
    "click",
    ({ target, isTrusted, detail }) => {
      const control = target instanceof Element && target.closest("button, input");
      // Enter in a text box also clicks its form's button, with a `detail` of 0.
      const isImplicitSubmit = detail === 0 && document.activeElement?.matches("input");
      if (isTrusted && control instanceof HTMLElement && !isImplicitSubmit) {
        control.focus({ preventScroll: true });
      }
    },
    { capture: true },
  );
  document.addEventListener("keyup", ({ key }) => {
    if (key === "Tab" || key.startsWith("Arrow")) revealElement(document.activeElement);
  });
}

/**
 * Runs `updateDom`, then moves, restores or recovers focus.
 * @param {() => void} updateDom
 * @param {string} [focusSelector] The element to focus after the update, if it exists.
 */
export function updateWithFocus(updateDom, focusSelector) {
  const previous = document.activeElement;
  const groupIndex = listGroups().findIndex((group) => group.contains(previous));
  updateDom();
  const requested = focusSelector ? findElement(focusSelector) : null;
  const isRemoved = previous !== null && !previous.isConnected;
  const isOnFallback =
    previous === fallback.element && performance.now() - fallback.time < FALLBACK_TIMEOUT_MS;
  const next = requested ?? (isRemoved || isOnFallback ? findNextControl(previous) : null);
  if (next) {
    focusElement(next);
  } else if (previous instanceof HTMLElement && !isRemoved && previous !== document.activeElement) {
    previous.focus({ preventScroll: true }); // Reordering an element blurs it.
  } else if (isRemoved) {
    const element =
      findNearestCard(groupIndex) ??
      ["#take-back", "#hand-heading", "h1"].map(findElement).find(Boolean);
    if (element) focusElement(element);
    fallback = { element: element ?? null, time: performance.now() };
  }
}

/**
 * Returns the control that answers the current prompt, if there is one. After Go on it is the list
 * of choices and not its first button, so that one extra press selects nothing.
 * @param {Element | null} previous The element that had focus.
 */
function findNextControl(previous) {
  const choices = previous?.matches(".go-on") ? ".choices ol" : ".choices button";
  const selectors = ["#name", ".expects-input", ".choices .go-on", choices, ".claim input"];
  return selectors.map(findElement).find(Boolean);
}

/**
 * Returns the first card of the half-suit that is now at `groupIndex`, or else of the last one.
 * @param {number} groupIndex -1 if focus was not in the hand.
 * @returns {HTMLElement | null | undefined}
 */
function findNearestCard(groupIndex) {
  const groups = groupIndex < 0 ? [] : listGroups();
  return (groups[groupIndex] ?? groups.at(-1))?.querySelector(".cards button");
}

function listGroups() {
  return [...document.querySelectorAll(".hand .group")];
}

/**
 * Focuses and reveals `element`. A heading or a list has `tabindex` only while it is focused,
 * because Orca announces any element with that attribute as clickable.
 * @param {HTMLElement} element
 */
function focusElement(element) {
  if (element === document.activeElement) return;
  if (element.tabIndex < 0) {
    element.tabIndex = -1;
    element.onblur = () => document.hasFocus() && element.removeAttribute("tabindex");
  }
  element.focus({ preventScroll: true });
  revealElement(element);
}

/**
 * Scrolls the least distance that shows `element` clear of the sticky message panel. The scrolling
 * of `focus()` is no substitute, since browsers differ on whether it honors `scroll-margin`.
 * @param {Element | null} element
 */
function revealElement(element) {
  if (element !== document.body) element?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function findElement(selector) {
  return document.querySelector(selector);
}
