// The claim form, which assigns each card to a teammate. The game then asks for confirmation.

/** @import { Card, Hand } from "../protocol.d.ts" */
/** @import { ClaimDraft, Session } from "../session.js" */

import { h, renderHiddenText } from "../dom.js";
import { renderCardTile } from "./card.js";

/**
 * @param {Session} session
 * @param {Hand} hand
 * @param {ClaimDraft} draft
 */
export function renderClaimForm(session, { claims, teammates }, draft) {
  const { labels } = session;
  const { name, cards } = claims.find(({ id }) => id === draft.halfSuitId) ?? claims[0];
  /** @param {Card} card */
  const getHolder = ({ face }) =>
    teammates.length === 1 ? teammates[0].seat : draft.holders[face.code];

  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const missingCards = cards.filter(({ held }) => !held);
    session.submitClaim(
      Object.fromEntries(missingCards.map((card) => [card.face.code, getHolder(card)])),
    );
  };

  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) =>
    session.updateClaimDraft({ halfSuitId: Number(target.value), holders: {} });

  /** @param {Card} card */
  const renderHolderChoice = (card) =>
    h(
      "fieldset",
      {},
      h("legend", { class: "visually-hidden" }, card.label),
      teammates.map(({ seat, name }) =>
        h(
          "label",
          {},
          h("input", {
            type: "radio",
            name: card.face.code,
            required: true,
            checked: getHolder(card) === seat,
            onchange: () =>
              session.updateClaimDraft({ holders: { ...draft.holders, [card.face.code]: seat } }),
          }),
          h("span", {}, name),
        ),
      ),
    );

  /** @param {Card} card */
  const renderHeldCard = (card) =>
    h(
      "p",
      {},
      renderHiddenText(card.label),
      h("span", { "aria-hidden": true }, labels.claim_yours),
    );

  return h(
    "form",
    { class: "claim", "aria-label": labels.claim, onsubmit },
    // Orca leaves the focused element for a select that appears without focus.
    draft.isFixed
      ? h("h3", {}, name)
      : h(
          "div",
          { key: "half-suit", class: "row" },
          h("label", { for: "claim-half-suit" }, labels.claim_which),
          h(
            "select",
            { id: "claim-half-suit", onchange },
            claims.map(({ id, name }) =>
              h("option", { key: id, value: id, selected: id === draft.halfSuitId }, name),
            ),
          ),
        ),
    h(
      "div",
      { key: "holder-list", class: "holder-list" },
      cards.map((card) =>
        h(
          "div",
          { key: card.face.code, class: card.held && "own" },
          renderCardTile(card.face),
          card.held ? renderHeldCard(card) : renderHolderChoice(card),
        ),
      ),
    ),
    !session.view?.claim?.isComplete &&
      h(
        "div",
        { key: "actions", class: "row" },
        h("button", { type: "submit", class: "primary" }, labels.claim_send),
        h(
          "button",
          { type: "button", class: "secondary", onclick: () => session.cancelClaim() },
          labels.cancel,
        ),
      ),
  );
}
