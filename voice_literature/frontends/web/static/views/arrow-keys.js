// Arrow-key navigation within a list of buttons, or between such lists.

/** @type {Record<string, number>} */
const HORIZONTAL_STEPS = { ArrowLeft: -1, ArrowRight: 1 };
/** @type {Record<string, number>} */
const VERTICAL_STEPS = { ArrowUp: -1, ArrowDown: 1 };

/**
 * Returns a `keydown` handler for a container, which moves focus and wraps at either end.
 * @param {string} itemSelector The buttons that Left and Right move between.
 * @param {string} [groupSelector] The groups that Up and Down move between. Default: the buttons.
 * @returns {(event: KeyboardEvent) => void}
 */
export function createArrowKeyHandler(itemSelector, groupSelector) {
  return (event) => {
    const step = HORIZONTAL_STEPS[event.key] ?? VERTICAL_STEPS[event.key];
    const { target, currentTarget } = event;
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey;
    if (!step || hasModifier || !(target instanceof Element && target.matches(itemSelector)))
      return;
    const selector = groupSelector && event.key in VERTICAL_STEPS ? groupSelector : itemSelector;
    const elements = [.../** @type {Element} */ (currentTarget).querySelectorAll(selector)];
    const next = elements.at(
      (elements.findIndex((each) => each.contains(target)) + step) % elements.length,
    );
    const button = next?.matches(itemSelector) ? next : next?.querySelector(itemSelector);
    if (button instanceof HTMLElement) button.focus();
    event.preventDefault();
  };
}
