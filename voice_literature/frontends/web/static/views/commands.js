// The Command box, the command buttons and the list of shortcuts.

/** @import { CommandButton, View } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h } from "../dom.js";
import { LOCAL_SHORTCUTS, shortcutSetting } from "../shortcuts.js";

/** In characters. It keeps a request within the server's limit on message size. */
const MAX_TEXT_LENGTH = 600;

/**
 * @param {Session} session
 * @param {View} view
 */
export function renderCommands(session, { buttons }) {
  const { labels } = session;
  const expectsInput = session.expectedInputSelector === "#command";
  /** @param {{target: HTMLInputElement, type: string}} event */
  const reportComposing = ({ target, type }) =>
    session.send({ type: "composing", active: type === "input" && target.value !== "" });
  return h(
    "section",
    { key: "commands", class: "surface commands", "aria-labelledby": "commands-heading" },
    h("h2", { id: "commands-heading", class: "visually-hidden" }, labels.commands),
    renderTextForm(
      "command",
      labels.command,
      labels.send,
      (text) => session.send({ type: "typed", text }),
      {
        class: expectsInput && "expects-input",
        placeholder: expectsInput ? labels.answer_hint : labels.command_hint,
        autocapitalize: "none",
        oninput: reportComposing,
        onblur: reportComposing,
      },
    ),
    h("div", { class: "command-buttons" }, renderCommandButtons(session, buttons, "controls")),
    renderShortcutList(session, buttons),
  );
}

/**
 * Renders those of `buttons` that belong in `region`.
 * @param {Session} session
 * @param {CommandButton[]} buttons
 * @param {CommandButton["region"]} region
 */
export function renderCommandButtons(session, buttons, region) {
  return buttons
    .filter((each) => each.region === region)
    .map(({ kind, label }) =>
      h(
        "button",
        {
          key: kind,
          class: kind === "go_on" && "go-on",
          onclick: () => session.send({ type: "pressed", kind }),
        },
        label,
      ),
    );
}

/**
 * Renders a labelled text box, with autocomplete off, and its submit button.
 * @param {string} id
 * @param {string} label
 * @param {string} submitLabel
 * @param {(text: string) => boolean} submitText If it returns false, the box keeps its text.
 * @param {Record<string, unknown>} [props] Further props of the text box.
 */
export function renderTextForm(id, label, submitLabel, submitText, props = {}) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const input = /** @type {HTMLInputElement} */ (event.target.elements[0]);
    if (submitText(input.value)) input.value = "";
  };
  return h(
    "form",
    { class: "text-form", onsubmit },
    h("label", { for: id }, label),
    h("input", {
      id,
      type: "text",
      autocomplete: "off",
      enterkeyhint: "send",
      maxlength: MAX_TEXT_LENGTH,
      ...props,
    }),
    h("button", { type: "submit" }, submitLabel),
  );
}

/**
 * @param {Session} session
 * @param {CommandButton[]} buttons
 */
function renderShortcutList({ labels, catalog }, buttons) {
  const localShortcuts = Object.keys(LOCAL_SHORTCUTS).map((name) => ({
    key: catalog.keys[name],
    label: labels[`key_${name}`],
  }));
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => shortcutSetting.setEnabled(target.checked);
  return h(
    "div",
    { key: "shortcuts", class: "shortcuts" },
    h(
      "label",
      {},
      h("input", { type: "checkbox", checked: shortcutSetting.isEnabled, onchange }),
      labels.keys,
    ),
    h(
      "details",
      {},
      h("summary", {}, labels.keys_list),
      h(
        "ul",
        { role: "list" },
        [...buttons, ...localShortcuts].map(
          ({ key, label }) => key && h("li", {}, h("kbd", {}, key), ` ${label}`),
        ),
      ),
    ),
  );
}
