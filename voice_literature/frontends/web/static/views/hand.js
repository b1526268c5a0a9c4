// The hand by half-suit, with its missing cards. Selecting a card and an opponent makes an ask.

/** @import { Card, HandGroup, Hand } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h, renderHiddenText } from "../dom.js";
import { createArrowKeyHandler } from "./arrow-keys.js";
import { renderCardFace, renderCardTile } from "./card.js";
import { renderClaimForm } from "./claim.js";

/**
 * @param {Session} session
 * @param {Hand} hand
 */
export function renderHand(session, hand) {
  const { labels, claimDraft } = session;
  const canAsk = hand.targets.length > 0 && !session.view?.choices;
  const hint = hand.groups.length ? canAsk && labels.hand_hint : labels.no_cards;
  const claimButtonProps = {
    id: "claim-any",
    onclick: () => session.openClaimForm(undefined, "claim-any"),
  };
  return h(
    "section",
    { key: "hand", class: "hand", "aria-labelledby": "hand-heading" },
    h(
      "div",
      { class: "hand-header" },
      h("h2", { id: "hand-heading" }, claimDraft ? labels.claim_any : labels.hand),
      !claimDraft && hint && h("p", { class: "hint" }, hint),
      !claimDraft && hand.claims.length > 0 && h("button", claimButtonProps, labels.claim_any),
    ),
    claimDraft
      ? renderClaimForm(session, hand, claimDraft)
      : h(
          "div",
          {
            key: "groups",
            class: "groups",
            onkeydown: createArrowKeyHandler(".cards button", ".group"),
          },
          hand.groups.map((each) => renderGroup(session, hand, each)),
        ),
  );
}

/**
 * @param {Session} session
 * @param {Hand} hand
 * @param {HandGroup} group
 */
function renderGroup(session, hand, { id, name, summary, claim, cards }) {
  const selected = cards.find(({ face }) => face.code === session.selectedCard);
  const openerId = `claim-${id}`;
  return h(
    "div",
    { key: id, class: "group" },
    h("h3", {}, h("span", { "aria-hidden": true }, name), renderHiddenText(summary)),
    hand.claims.some((each) => each.id === id) &&
      h(
        "button",
        { id: openerId, "aria-label": claim, onclick: () => session.openClaimForm(id, openerId) },
        session.labels.claim,
      ),
    h(
      "ul",
      { class: "cards", role: "list" },
      cards.map((each) => renderCard(session, each, each === selected)),
    ),
    selected && renderOpponentPicker(session, hand, selected),
  );
}

/**
 * Renders a card as the same button whether held or missing, so it keeps focus through an ask.
 * @param {Session} session
 * @param {Card} card
 * @param {boolean} isSelected
 */
function renderCard(session, card, isSelected) {
  return h(
    "li",
    { key: card.face.code, class: card.held ? "held" : "missing" },
    h(
      "button",
      {
        id: `card-${card.face.code}`,
        class: card.opponentPrompt && (isSelected ? "askable selected" : "askable"),
        "aria-label": card.label,
        onclick: () => session.selectCard(card),
      },
      renderCardFace(card.face, card.held ? "full" : "simple"),
      renderCardTile(card.face),
    ),
  );
}

/**
 * @param {Session} session
 * @param {Hand} hand
 * @param {Card} card
 */
function renderOpponentPicker(session, { targets }, card) {
  const props = {
    key: "picker",
    class: "opponent-picker",
    role: "group",
    "aria-labelledby": "opponent-prompt",
  };
  return h(
    "div",
    { ...props, onkeydown: createArrowKeyHandler("button") },
    h("p", { id: "opponent-prompt" }, card.opponentPrompt),
    h(
      "div",
      { class: "row" },
      targets.map(({ seat, name }) =>
        h("button", { key: seat, class: "primary", onclick: () => session.submitAsk(seat) }, name),
      ),
      h(
        "button",
        { class: "secondary", onclick: () => session.deselectCard() },
        session.labels.cancel,
      ),
    ),
  );
}
