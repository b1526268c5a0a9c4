// Line charts of progress and of a deal's chances, each with a table of the same data.

/** @import { Child } from "../dom.js" */
/** @import { ChancesChart, Chart } from "../protocol.d.ts" */

import { h } from "../dom.js";

/** @typedef {{label: string, values: (number | undefined)[]}} DataRow */

const [WIDTH, HEIGHT] = [320, 170];
const DAY_MILLISECONDS = 86_400_000;
const PLOT = { left: 40, right: 310, top: 12, bottom: 144 };
/** A marker path for each series, so that series are not distinguished by color alone. */
const MARKERS = [
  "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  "m-3-3h6v6h-6z",
  "m0-4l4 7h-8z",
  "m0-4l4 4l-4 4l-4-4z",
  "m0 4l4-7h-8z",
];
const shortDateFormat = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});
const fullDateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const numberFormat = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

/**
 * @param {Chart} chart
 * @param {Record<string, string>} labels
 */
export function renderChart(chart, labels) {
  const { series } = chart;
  const dates = [...new Set(series.flatMap(({ points }) => points.map(([date]) => date)))].sort();
  const columns = series.map(({ points }) => new Map(points));
  const rows = dates.map((date) => ({
    label: fullDateFormat.format(Date.parse(date)),
    values: columns.map((column) => column.get(date)),
  }));
  const legend = series.map(({ label }, index) => ({ label, key: renderMarkers(index, ["0 0"]) }));
  return renderFigure(chart, renderPlot(chart, dates), legend, labels.date, rows);
}

/** @param {ChancesChart} chart */
export function renderChancesChart(chart) {
  const { rows, series, position } = chart;
  const lastMove = rows.length - 1;
  const x = createScale(0, lastMove, PLOT.left, PLOT.right);
  const y = createScale(0, 100, PLOT.bottom, PLOT.top);
  /** @type {(index: number, d: string) => Child} */
  const renderLine = (index, d) =>
    h("path", { class: `line series-${index}`, "stroke-dasharray": index > 0 && "3 3", d });
  const plot = [
    ...renderGridlines([0, 25, 50, 75, 100], y),
    h("text", { x: PLOT.left, y: HEIGHT - 8 }, `${chart.move} 0`),
    h("text", { x: PLOT.right, y: HEIGHT - 8, "text-anchor": "end" }, `${chart.move} ${lastMove}`),
    h("path", { class: "cursor", d: `M${x(position)} ${PLOT.top}V${PLOT.bottom}` }),
    ...series.map((_, index) =>
      renderLine(index, `M${rows.map((row, move) => `${x(move)} ${y(row.values[index])}`)}`),
    ),
    ...rows.map(
      ({ isMoment, values }, move) =>
        isMoment && h("circle", { class: "moment", cx: x(move), cy: y(values[0]), r: 5 }),
    ),
  ];
  const legend = series.map((label, index) => ({ label, key: renderLine(index, "M-6 0H6") }));
  return renderFigure(chart, plot, legend, chart.move, rows);
}

/**
 * @param {Omit<Chart, "series">} chart
 * @param {Child[]} plot
 * @param {{label: string, key: Child}[]} legend
 * @param {string} rowHeading
 * @param {DataRow[]} rows
 */
function renderFigure({ title, unit, description, figures }, plot, legend, rowHeading, rows) {
  const headings = [rowHeading, ...legend.map(({ label }) => label)];
  return h(
    "div",
    { key: title, class: "chart" },
    h("h3", {}, title),
    h("p", { class: "hint" }, unit),
    h("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description }, plot),
    legend.length > 1 &&
      h(
        "ul",
        { class: "legend", "aria-hidden": true },
        legend.map(({ label, key }) =>
          h("li", {}, h("svg", { viewBox: "-6 -6 12 12" }, key), label),
        ),
      ),
    h("details", {}, h("summary", {}, figures), renderDataTable(title, headings, rows)),
  );
}

/**
 * @param {number[]} ticks
 * @param {(value: number) => number} y
 */
function renderGridlines(ticks, y) {
  return ticks.flatMap((tick) => [
    h("path", { class: "gridline", d: `M${PLOT.left} ${y(tick)}H${PLOT.right}` }),
    h(
      "text",
      { x: PLOT.left - 6, y: y(tick) + 4, "text-anchor": "end" },
      numberFormat.format(tick),
    ),
  ]);
}

/**
 * @param {Chart} chart
 * @param {string[]} dates
 */
function renderPlot({ series }, dates) {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value));
  const high = Math.max(...values);
  // Counts and percentages start at zero. A rating starts at its minimum.
  const ticks = computeTicks(high > 100 ? Math.min(...values) : 0, high);
  const [first, last] = [dates[0], dates[dates.length - 1]].map(Date.parse);
  const x = createScale(first, last, PLOT.left + 6, PLOT.right);
  const y = createScale(ticks[0], ticks[ticks.length - 1], PLOT.bottom, PLOT.top);
  /** @type {(time: number, anchor: string) => ReturnType<typeof h>} */
  const renderDateLabel = (time, anchor) =>
    h("text", { x: x(time), y: HEIGHT - 8, "text-anchor": anchor }, shortDateFormat.format(time));
  return [
    ...renderGridlines(ticks, y),
    ...(first === last
      ? [renderDateLabel(first, "middle")]
      : [renderDateLabel(first, "start"), renderDateLabel(last, "end")]),
    ...series.flatMap(({ points }, index) => {
      const positions = points.map(([date, value]) => `${x(Date.parse(date))} ${y(value)}`);
      // The line joins consecutive days only, since a day without a point has no value.
      const segments = points.map(([date], pointIndex) => {
        const gap = Date.parse(date) - Date.parse(points[pointIndex - 1]?.[0]);
        return `${gap === DAY_MILLISECONDS ? "L" : "M"}${positions[pointIndex]}`;
      });
      const line = h("path", { class: `line series-${index}`, d: segments.join("") });
      return [line, renderMarkers(index, positions)];
    }),
  ];
}

/**
 * Renders the marker of series `seriesIndex` at each "x y" position.
 * @param {number} seriesIndex
 * @param {string[]} positions
 */
function renderMarkers(seriesIndex, positions) {
  const d = positions
    .map((position) => `M${position}${MARKERS[seriesIndex % MARKERS.length]}`)
    .join("");
  return h("path", { class: `markers series-${seriesIndex}`, d });
}

/**
 * Returns evenly spaced round values that span `low` to `high`.
 * @param {number} low
 * @param {number} high
 */
function computeTicks(low, high) {
  const minimumStep = Math.max((high - low) / 4, 1);
  const power = 10 ** Math.floor(Math.log10(minimumStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= minimumStep) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * Returns the linear map from the domain [low, high] to the range [from, to].
 * @type {(low: number, high: number, from: number, to: number) => (value: number) => number}
 */
const createScale = (low, high, from, to) => (value) =>
  from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {DataRow[]} rows
 */
function renderDataTable(title, headings, rows) {
  /** @param {DataRow} row */
  const renderRow = ({ label, values }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      values.map((value) => h("td", {}, value !== undefined && numberFormat.format(value))),
    );
  return h(
    "div",
    { class: "data-table", role: "group", tabindex: 0, "aria-label": title },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h("tbody", {}, rows.map(renderRow)),
    ),
  );
}
