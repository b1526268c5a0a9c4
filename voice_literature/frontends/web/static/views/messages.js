// The message panel: the game's messages and the current choices. The live region holds only the
// newest message, since older Safari rereads a whole region. Spoken messages are captions outside it.

/** @import { Choices, Message, View } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h } from "../dom.js";
import { createArrowKeyHandler } from "./arrow-keys.js";
import { renderCommandButtons, renderTextForm } from "./commands.js";

/** In characters. Choices with a longer label are listed in one column. */
const MAX_SHORT_LABEL_LENGTH = 30;

/** The content and size at the last automatic scroll. Until they change, the player may scroll. */
let lastScrollKey = "";

/**
 * @param {Session} session
 * @param {View} view
 * @param {boolean} canAnswer False once the connection has ended.
 */
export function renderMessagePanel(session, view, canAnswer) {
  const { labels } = session;
  /** @param {(message: Message) => boolean} isIncluded */
  const renderMessages = (isIncluded) =>
    session.messages.map(
      (each, index, { length }) =>
        isIncluded(each) && renderMessage(each, index < length - session.responseLength),
    );
  const liveRegionProps = {
    role: "log",
    "aria-live": "polite",
    "aria-atomic": true,
    "aria-relevant": "additions",
  };
  return h(
    "section",
    { key: "messages", class: "surface message-panel", "aria-labelledby": "messages-heading" },
    h("h2", { id: "messages-heading", class: "visually-hidden" }, labels.messages),
    h(
      "div",
      { class: "messages", role: "group", tabindex: 0, "aria-label": labels.latest },
      h(
        "div",
        { class: "captions" },
        renderMessages(({ live }) => !live),
      ),
      h(
        "div",
        { class: "history" },
        renderMessages(({ live, id }) => live && id !== session.liveMessageId),
      ),
      h(
        "div",
        liveRegionProps,
        renderMessages(({ id }) => id === session.liveMessageId),
      ),
    ),
    canAnswer && view.hasNameForm && renderNameForm(session),
    canAnswer && view.choices && renderChoices(session, view.choices),
    canAnswer &&
      h(
        "div",
        { key: "pace", class: "row pace-controls" },
        view.audio.listening === "space" &&
          h("button", { id: "talk", class: "primary", onclick: () => session.audio.pushToTalk() }, [
            labels.talk,
          ]),
        renderCommandButtons(session, view.buttons, "messages"),
      ),
  );
}

/** @param {Session} session */
function renderNameForm(session) {
  const { your_name, take_seat } = session.labels;
  /** @param {string} text */
  const submitName = (text) => session.send({ type: "named", text });
  return renderTextForm("name", your_name, take_seat, submitName, {
    autocomplete: "nickname",
    maxlength: 40,
  });
}

/**
 * Publishes the panel's height for layout.css, and scrolls to a new response or prompt.
 * A short response leaves the previous message in view above it.
 * @param {boolean} hasPrompt If true, a long response shows its end, where the question is.
 */
export function layOutMessages(hasPrompt) {
  const height = `${document.querySelector(".message-panel")?.clientHeight ?? 0}px`;
  document.documentElement.style.setProperty("--message-panel-height", height);
  const scroller = document.querySelector(".messages");
  if (!scroller) return;
  const scrollKey = `${hasPrompt} ${height} ${scroller.textContent}`;
  if (scrollKey === lastScrollKey) return;
  lastScrollKey = scrollKey;
  /** @type {HTMLElement | null} */
  const responseStart = scroller.querySelector(".message:not(.previous)");
  scroller.scrollTo(0, hasPrompt ? scroller.scrollHeight : (responseStart?.offsetTop ?? 0));
}

/** Publishes for layout.css whether the sentence of the last question is in view. */
export function markVisibleQuestion() {
  const scroller = document.querySelector(".messages");
  const message = [...document.querySelectorAll(".message.has-question")].at(-1);
  const isVisible =
    scroller !== null &&
    message instanceof HTMLElement &&
    message.offsetHeight > 1 &&
    message.offsetTop >= Math.floor(scroller.scrollTop);
  document.documentElement.classList.toggle("question-in-messages", isVisible);
}

/**
 * Renders a message as one paragraph, since Orca reads paragraphs added together in any order.
 * @param {Message} message
 * @param {boolean} isPrevious
 */
function renderMessage({ id, lines, hasQuestion }, isPrevious) {
  const classes = ["message", isPrevious && "previous", hasQuestion && "has-question"];
  return h(
    "p",
    { key: id, class: classes.filter(Boolean).join(" ") },
    lines.flatMap(({ text, onButton }, index) =>
      onButton
        ? [h("span", { class: "on-button" }, ` ${text}`)]
        : [index > 0 && "\n", h("span", {}, text)],
    ),
  );
}

/**
 * @param {Session} session
 * @param {Choices} choices
 */
function renderChoices(session, { optionListId, prompt, options, emphases, kinds }) {
  const hasLongLabels = options.some((label) => label.length > MAX_SHORT_LABEL_LENGTH);
  const listProps = {
    "aria-label": session.labels.choices,
    onkeydown: createArrowKeyHandler("button"),
  };
  return h(
    "div",
    { key: "choices", class: "choices" },
    prompt && h("p", { class: "prompt" }, prompt),
    options.length > 0 &&
      h(
        "ol",
        { role: "list", class: hasLongLabels && "long-labels", ...listProps },
        options.map((label, index) =>
          h(
            "li",
            { key: label },
            h(
              "button",
              {
                class: kinds[index] === "go_on" ? `${emphases[index]} go-on` : emphases[index],
                onclick: () =>
                  session.platform.handleChoice?.(kinds[index]) ||
                  session.selectChoice(optionListId, index),
              },
              label,
            ),
          ),
        ),
      ),
  );
}
