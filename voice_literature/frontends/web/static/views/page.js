// The whole page, in reading order for a screen reader: the messages, the hand, then the table.

/** @import { View } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h } from "../dom.js";
import { renderAudioToggles, renderMicrophoneNotice } from "./audio-controls.js";
import { renderCardFan, renderIcon } from "./card.js";
import { renderCommands } from "./commands.js";
import { renderHand } from "./hand.js";
import { renderMessagePanel } from "./messages.js";
import { renderPanel } from "./panels.js";
import { countSeatRows, renderHalfSuits, renderLobby, renderTable } from "./table.js";

/** The claim form is about as high as a hand of this many half-suits. */
const CLAIM_FORM_ROWS = 7;

/**
 * @param {Session} session
 * @param {View} view
 */
export function renderPage(session, view) {
  const isOpen = session.connectionState === "open" || session.connectionState === "lost";
  const title = (isOpen && view.title) || session.catalog.name;
  const hasTable = isOpen && Boolean(view.table ?? view.lobby);
  const panels = view.panels.filter(({ kind }) => isOpen || kind === "record");
  const reconnectProps = { id: "take-back", class: "primary", onclick: () => session.reconnect() };
  return [
    h(
      "header",
      {},
      isOpen &&
        view.hand &&
        h("button", { class: "skip-link", onclick: () => session.render("#command") }, [
          session.labels.skip_hand,
        ]),
      h("h1", {}, renderIcon("spades"), title),
      isOpen && renderAudioToggles(session, view.audio),
      h(
        "p",
        { class: "status", role: "status" },
        session.status || (isOpen && session.audio.isPlaybackBlocked && session.labels.locked),
      ),
    ),
    h(
      "main",
      {
        class: hasTable ? "with-table" : "without-table",
        vars: computeLayoutVariables(session, view),
      },
      isOpen && session.audio.isNoticeVisible && renderMicrophoneNotice(session, view.audio),
      !hasTable && !panels.length && renderCardFan(),
      session.connectionState === "replaced"
        ? h("button", reconnectProps, session.labels.take_back)
        : renderMessagePanel(session, view, isOpen),
      isOpen && [
        view.hand && renderHand(session, view.hand),
        view.table && renderTable(session, view.table),
        view.table && renderHalfSuits(session, view.table),
        view.lobby && renderLobby(session, view.lobby),
      ],
      panels.length > 0 &&
        h(
          "div",
          { key: "panels", class: "panels" },
          panels.map((each) => renderPanel(session, each)),
        ),
      session.platform.renderExtras?.(session),
      isOpen && renderCommands(session, view),
    ),
  ];
}

/**
 * Returns the row counts from which layout.css divides a phone's screen.
 * @param {Session} session
 * @param {View} view
 */
function computeLayoutVariables({ claimDraft }, { hand, table, lobby }) {
  return {
    "hand-rows": claimDraft ? CLAIM_FORM_ROWS : (hand?.groups.length ?? 0),
    "team-rows": countSeatRows((table?.seats ?? lobby ?? []).length),
  };
}
