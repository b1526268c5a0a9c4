// Panels: the invitation, chat, the game record, a review, progress and printed text.

/** @import { Child } from "../dom.js" */
/** @import { Panel, ReviewPanel } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h } from "../dom.js";
import { renderCardFace } from "./card.js";
import { renderChancesChart, renderChart } from "./chart.js";
import { renderTextForm } from "./commands.js";

/** @type {{text: string, sentCount: number} | null} */
let submittedChat = null;

/**
 * @param {Session} session
 * @param {Panel} panel
 */
export function renderPanel(session, panel) {
  const { labels } = session;
  /** @param {...(Child | Child[])} content */
  const renderSection = (...content) =>
    h(
      "section",
      {
        key: panel.kind,
        class: `surface ${panel.kind}`,
        "aria-labelledby": `${panel.kind}-heading`,
      },
      h("h2", { id: `${panel.kind}-heading` }, labels[panel.kind]),
      ...content,
    );
  switch (panel.kind) {
    case "invitation":
      return renderSection(
        h("img", { src: panel.qr, alt: labels.qr }),
        h(
          "div",
          {},
          h("p", { id: "link", class: "code" }, panel.link),
          renderCopyButton(session, "link", labels.copy_link),
          panel.code && h("h3", {}, labels.join_code),
          panel.code && h("p", { class: "code" }, panel.code),
        ),
      );
    case "actions":
      return renderSection(
        panel.labels.map((label) =>
          h("button", { key: label, onclick: () => session.send({ type: "acted", label }) }, label),
        ),
      );
    case "chat":
      clearAcceptedChat(panel.sentCount);
      return renderSection(
        panel.lines.length > 0 &&
          h(
            "ul",
            { role: "list" },
            panel.lines.map(([name, text]) =>
              h("li", {}, h("b", {}, h("bdi", {}, name), ":"), ` ${text}`),
            ),
          ),
        renderTextForm("chat", labels.chat_line, labels.chat_send, (text) => {
          if (text.trim() && session.send({ type: "chatted", text })) {
            submittedChat = { text, sentCount: panel.sentCount };
          }
          return false;
        }),
      );
    case "record":
      return renderSection(h("button", { onclick: () => downloadFile(panel) }, labels.download));
    case "review":
      return renderSection(
        h("div", { class: "charts" }, renderChancesChart(panel.chart)),
        h("h3", {}, panel.caption),
        h("p", {}, panel.status),
        h("ul", { class: "review-seats", role: "list" }, panel.seats.map(renderReviewSeat)),
        h("button", { onclick: () => downloadFile(panel) }, labels.download),
      );
    case "progress":
      return renderSection(
        h("ul", { role: "list" }, renderListItems(panel.facts)),
        h(
          "div",
          { class: "charts" },
          panel.charts.map((each) => renderChart(each, labels)),
        ),
      );
    case "printed":
      return renderSection(
        h("ul", { id: "printed", role: "list" }, renderListItems(panel.lines)),
        renderCopyButton(session, "printed", labels.copy),
      );
  }
}

/**
 * Removes the submitted line from its text box once the table has accepted it.
 * @param {number} sentCount
 */
function clearAcceptedChat(sentCount) {
  const input = document.getElementById("chat");
  if (!submittedChat || sentCount === submittedChat.sentCount) return;
  if (input instanceof HTMLInputElement && input.value.startsWith(submittedChat.text)) {
    input.value = input.value.slice(submittedChat.text.length);
  }
  submittedChat = null;
}

/**
 * Saves `content` as the file `name`. It needs no connection, so it works after the host exits.
 * @param {{name: string, content: string}} file
 */
function downloadFile({ name, content }) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** @param {ReviewPanel["seats"][number]} seat */
function renderReviewSeat({ name, isTeammate, description, groups }) {
  return h(
    "li",
    { class: isTeammate ? "teammate" : "opponent" },
    h("b", {}, h("bdi", {}, name)),
    h("span", { class: groups.length ? "visually-hidden" : "hint" }, ` ${description}`),
    h(
      "span",
      { class: "review-cards" },
      groups.map((faces) =>
        h(
          "span",
          {},
          faces.map((face) => renderCardFace(face, "simple")),
        ),
      ),
    ),
  );
}

/** @param {string[]} lines */
function renderListItems(lines) {
  return lines.map((line) => h("li", {}, line));
}

/**
 * Renders a button that copies by selection, since plain HTTP has no `navigator.clipboard`.
 * @param {Session} session
 * @param {string} id The element whose text is copied.
 * @param {string} label
 */
function renderCopyButton(session, id, label) {
  const onclick = () => {
    getSelection()?.selectAllChildren(/** @type {Node} */ (document.getElementById(id)));
    session.showStatus(session.labels[document.execCommand("copy") ? "copied" : "not_copied"]);
  };
  return h("button", { class: "primary", onclick }, label);
}
