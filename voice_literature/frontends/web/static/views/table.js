// The table: the score, the seats, the last question and the half-suits.
// Each graphic is hidden from screen readers, and has a visually hidden text equivalent.

/** @import { Child } from "../dom.js" */
/** @import { Seat, Side, Table } from "../protocol.d.ts" */
/** @import { Session } from "../session.js" */

import { h, renderHiddenText } from "../dom.js";
import { renderCardFace, renderCardFan, renderCardTile, renderIcon } from "./card.js";

const MAX_SEATS_PER_ROW = 4;

/**
 * @param {Session} session
 * @param {Table} table
 */
export function renderTable(session, { seats, score, turn, question, outcome }) {
  const { labels } = session;
  // The headline above it names the winner.
  const finalScore = outcome?.kind === "lost" ? [score.them, score.us] : [score.us, score.them];
  return renderTableSection(
    labels.table,
    seats,
    renderScore(labels, score),
    h(
      "div",
      { key: "center", class: outcome ? `table-center outcome ${outcome.kind}` : "table-center" },
      question && h("h3", { class: "visually-hidden" }, labels.last_question),
      question && h("p", { key: "question", class: "visually-hidden" }, question.text),
      question && renderQuestion(labels, question),
      outcome &&
        renderGraphic(
          "div",
          "outcome-banner",
          outcome.kind === "won" && renderCardFan(),
          h("strong", {}, outcome.headline),
          h("span", {}, outcome.isResigned ? labels.resigned : finalScore.join(" – ")),
        ),
      h("p", { key: "turn", class: outcome ? "visually-hidden" : "turn" }, turn),
    ),
    renderSeats(session, seats),
  );
}

/**
 * Renders the state of each half-suit. It follows the table, but a phone shows it further down.
 * @param {Session} session
 * @param {Table} table
 */
export function renderHalfSuits({ labels }, { halfSuits }) {
  return h(
    "ul",
    { key: "half-suits", class: "half-suits", role: "list", "aria-label": labels.half_suits },
    halfSuits.map(({ suit, range, state, mark, description }) =>
      h(
        "li",
        { class: `${state} ${suit}` },
        renderHiddenText(description),
        renderGraphic("span", "", renderIcon(suit), h("span", {}, range), mark && h("b", {}, mark)),
      ),
    ),
  );
}

/**
 * @param {Session} session
 * @param {Seat[]} seats
 */
export function renderLobby(session, seats) {
  const { labels } = session;
  return renderTableSection(
    labels.players,
    seats,
    renderScore(labels),
    renderSeats(session, seats),
  );
}

/**
 * Returns the number of rows that each team takes in the narrow layout.
 * @param {number} seatCount
 */
export function countSeatRows(seatCount) {
  return Math.ceil(seatCount / 2 / MAX_SEATS_PER_ROW);
}

/**
 * Renders the last question as names, a card and the answer.
 * @param {Record<string, string>} labels
 * @param {NonNullable<Table["question"]>} question
 */
function renderQuestion(labels, { asker, target, face, hit }) {
  const answer = hit ? "hit" : "miss";
  return renderGraphic(
    "div",
    "question",
    h("span", { class: "players" }, h("bdi", {}, asker), h("i"), h("bdi", {}, target)),
    renderCardFace(face),
    renderCardTile(face),
    h("b", { class: answer }, labels[answer]),
  );
}

/**
 * @param {string} heading
 * @param {Seat[]} seats
 * @param {...Child} content
 */
function renderTableSection(heading, seats, ...content) {
  return h(
    "section",
    { key: "table", class: "table", "aria-labelledby": "table-heading" },
    h("h2", { id: "table-heading", class: "visually-hidden" }, heading),
    h("div", { class: seats.length > 8 ? "seating dense" : "seating" }, content),
  );
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...Child} content
 */
function renderGraphic(tag, className, ...content) {
  return h(tag, { key: "graphic", class: className, "aria-hidden": true }, content);
}

/**
 * @param {Record<string, string>} labels
 * @param {Table["score"]} [score] If omitted, only the legend of the teams is rendered.
 */
function renderScore(labels, score) {
  /** @param {Side} side */
  const renderTeam = (side) =>
    h(
      "span",
      { class: `team ${side}`, "aria-hidden": true },
      h("b", { class: "badge" }, score?.[side].toString()),
      h("span", { class: "long-label" }, labels[side]),
      h("span", { class: "short-label" }, labels[`${side}_short`]),
    );
  return h(
    "div",
    { key: "score", class: "score" },
    score && renderHiddenText(score.text),
    renderTeam("them"),
    renderTeam("us"),
  );
}

/**
 * @param {Session} session
 * @param {Seat[]} seats
 */
function renderSeats(session, seats) {
  return h(
    "ul",
    { class: "seats", role: "list", "aria-label": session.labels.seats },
    seats.map((each, index) => renderSeat(session, each, computeSeatPosition(index, seats.length))),
  );
}

/**
 * Returns a seat's position: `x` and `y` on the unit circle, clockwise from the bottom, for the
 * wide layout, and a grid `row` for the narrow one, where the opponents come first.
 * @param {number} index The offset from the player's own seat.
 * @param {number} seatCount
 */
function computeSeatPosition(index, seatCount) {
  const angle = (2 * Math.PI * index) / seatCount;
  const rowCount = countSeatRows(seatCount);
  const rowInTeam = Math.floor((index / seatCount) * rowCount);
  return {
    x: -Math.sin(angle),
    y: Math.cos(angle),
    row: 1 + rowInTeam + (index % 2 ? 0 : rowCount),
  };
}

/**
 * Renders a seat. While a card is selected, tapping an opponent equals its button in the picker.
 * @param {Session} session
 * @param {Seat} seat
 * @param {ReturnType<typeof computeSeatPosition>} vars
 */
function renderSeat(session, { seat, name, side, count, onTurn, note, description }, vars) {
  const isTarget =
    session.selectedCard && session.view?.hand?.targets.some((each) => each.seat === seat);
  const states = [onTurn && "on-turn", count === 0 && "out", isTarget && "target"];
  return h(
    "li",
    { key: seat, class: ["seat", side, ...states].filter(Boolean).join(" "), vars },
    renderHiddenText(description),
    h(
      "div",
      { "aria-hidden": true, onclick: isTarget ? () => session.submitAsk(seat) : null },
      h("b", { class: "badge" }, [...name][0]),
      h(
        "span",
        { class: "seat-label" },
        h("span", { class: "name" }, name),
        h(
          "span",
          { class: "count" },
          count !== null && [h("i"), String(count)],
          note && h("em", {}, note),
        ),
      ),
    ),
  );
}
