// Card faces, drawn from the symbols in index.html. They are hidden from screen readers.

/** @import { VNode } from "../dom.js" */
/** @import { CardFace } from "../protocol.d.ts" */

import { h } from "../dom.js";

const WIDTH = 100;
const HEIGHT = 140;
const ROTATION = `rotate(180 ${WIDTH / 2} ${HEIGHT / 2})`;
const PIP_SIZE = 20;
/**
 * For each rank, the y coordinates of the pips in the side columns and in the center column.
 * @type {Record<string, [number[], number[]]>}
 */
const PIP_ROWS = {
  two: [[], [30, 110]],
  three: [[], [30, 70, 110]],
  four: [[30, 110], []],
  five: [[30, 110], [70]],
  six: [[30, 70, 110], []],
  seven: [[30, 70, 110], [50]],
  eight: [
    [30, 70, 110],
    [50, 90],
  ],
  nine: [[27, 56, 84, 113], [70]],
  ten: [
    [27, 56, 84, 113],
    [41.5, 98.5],
  ],
};
/** @type {Map<string, VNode>} */
const faceCache = new Map();

/**
 * Returns the cached virtual node of a card face.
 * @param {CardFace} face
 * @param {"full" | "simple"} variant A simple face has only its index and suit, for small sizes.
 */
export function renderCardFace(face, variant = "full") {
  const key = `${variant} ${face.code}`;
  const node = faceCache.get(key) ?? createCardFace(face, variant, key);
  faceCache.set(key, node);
  return node;
}

/**
 * Renders a card as its index beside its suit, for a space too low for a face.
 * @param {CardFace} face
 */
export function renderCardTile({ rank, suit, index }) {
  return h(
    "span",
    { key: "tile", class: `tile ${suit === "none" ? rank : suit}`, "aria-hidden": true },
    h("i", { "data-index": index }),
    renderIcon(suit),
  );
}

/**
 * Renders the suit or icon `#<name>-symbol`, 1em wide.
 * @param {string} name
 */
export function renderIcon(name) {
  return h("svg", { class: "icon", "aria-hidden": true }, h("use", { href: `#${name}-symbol` }));
}

/** Renders the decorative fan of cards for screens without a table. */
export function renderCardFan() {
  const suits = { jack: "diamonds", queen: "clubs", king: "hearts", ace: "spades" };
  return h(
    "div",
    { key: "fan", class: "card-fan" },
    Object.entries(suits).map(([rank, suit]) =>
      renderCardFace({ code: rank, rank, suit, index: "" }),
    ),
  );
}

/**
 * @param {CardFace} face
 * @param {string} variant
 * @param {string} key
 */
function createCardFace({ rank, suit, index }, variant, key) {
  const corner = renderPip(suit, 13, index ? 37 : 16, 15);
  const isFull = variant === "full";
  const colorClass = suit === "none" ? rank : suit;
  return h(
    "span",
    { key, class: `face ${variant} ${colorClass}`, "aria-hidden": true },
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
      isFull
        ? [corner, h("g", { transform: ROTATION }, corner), ...renderCenter(rank, suit)]
        : renderPip(suit, 50, 99, 50),
    ),
    // The index is CSS content. As text it would be a visible label that differs from the name.
    h("i", { "data-index": index }),
    isFull && h("i", { class: "lower", "data-index": index }),
  );
}

/**
 * Renders the pips or the court figure of a full face.
 * @param {string} rank
 * @param {string} suit
 */
function renderCenter(rank, suit) {
  if (rank in PIP_ROWS) {
    const [sideRows, centerRows] = PIP_ROWS[rank];
    return [
      ...sideRows.flatMap((y) =>
        [36, 64].map((x) => renderPip(suit, x, y, PIP_SIZE, y > HEIGHT / 2)),
      ),
      ...centerRows.map((y) => renderPip(suit, 50, y, PIP_SIZE, y > HEIGHT / 2)),
    ];
  }
  if (rank === "ace") return [renderPip(suit, 50, 70, 52)];
  const figure = { href: `#${suit === "none" ? "joker" : rank}-figure` };
  return [
    h("use", { href: "#frame-figure" }),
    h("use", figure),
    h("use", { ...figure, transform: ROTATION }),
  ];
}

/**
 * Renders one suit symbol, centered at (`x`, `y`) in card coordinates.
 * @param {string} suit
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function renderPip(suit, x, y, size, isRotated = false) {
  return h("use", {
    href: `#${suit}-symbol`,
    x: x - size / 2,
    y: y - size / 2,
    width: size,
    height: size,
    transform: isRotated && `rotate(180 ${x} ${y})`,
  });
}
