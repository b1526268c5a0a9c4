// The menu's section about the data on this device, and the button that restarts a closed game.

/** @import { Session } from "../session.js" */

import { h } from "../dom.js";

/**
 * @typedef {object} DevicePanelProps
 * @property {Record<string, string>} labels
 * @property {boolean} isEvictable
 * @property {string} failure Why the game stopped, or "".
 * @property {() => void} onExport
 * @property {(file: File) => void} onImport
 */

/** Opens the file picker, which a browser allows only during a press on the page. */
export function selectBackupFile() {
  document.getElementById("backup-file")?.click();
}

/**
 * @param {Session} session
 * @param {DevicePanelProps} props
 */
export function renderDevicePanel(session, { labels, isEvictable, failure, onExport, onImport }) {
  if (session.connectionState === "ended") {
    const restartProps = { id: "restart", class: "primary", onclick: () => session.reconnect() };
    return [
      failure && h("p", { role: "alert" }, failure),
      h("button", restartProps, labels.restart),
    ];
  }
  const title = session.connectionState === "open" && session.view?.title;
  /** @param {Event} event */
  const submitFile = ({ target }) => {
    const input = /** @type {HTMLInputElement} */ (target);
    for (const file of input.files ?? []) onImport(file);
    input.value = "";
  };
  const fileInput = h("input", {
    id: "backup-file",
    type: "file",
    hidden: true,
    onchange: submitFile,
  });
  if (title !== labels.menu_title) return [fileInput];
  return [
    fileInput,
    h(
      "section",
      { key: "device", class: "surface device-panel", "aria-labelledby": "device-heading" },
      h("h2", { id: "device-heading" }, labels.device),
      h("p", {}, isEvictable ? labels.evictable : labels.stored_here),
      h(
        "div",
        { class: "row" },
        h("button", { id: "export-backup", onclick: onExport }, labels.export_backup),
        h("button", { id: "import-backup", onclick: selectBackupFile }, labels.import_backup),
        h("a", { href: "notices.txt", target: "_blank" }, labels.notices),
      ),
    ),
  ];
}
