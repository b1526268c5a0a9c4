// Entry point of the standalone app: the game runs in a worker, and the device speaks.

/** @import { Platform } from "../platform.d.ts" */
/** @import { Session } from "../session.js" */
/** @import { BuildInfo, FileMessage } from "./messages.d.ts" */

import { startApp } from "../app.js";
import { openMicrophone } from "../audio/microphone.js";
import { renderDevicePanel, selectBackupFile } from "./device-panel.js";
import { captureHeadsetButton } from "./headset.js";
import { installOffline } from "./installer.js";
import { reportReadableText } from "./readable-text.js";
import { listLocalVoices, SpeechPlayer } from "./speech-player.js";
import { WorkerTransport } from "./worker-transport.js";

/** A screen reader is told the first download's progress in steps of this size. */
const ANNOUNCED_PERCENT_STEP = 20;

/** @type {BuildInfo} */
const { model, maxBackupBytes, labels } = JSON.parse(
  document.getElementById("build-info")?.textContent ?? "",
);
// Only iOS defines `navigator.standalone` on a touch screen. It is true on the Home Screen.
const isEvictable =
  "standalone" in navigator && !navigator.standalone && navigator.maxTouchPoints > 0;
let failure = "";
/** @type {Session} */
let session;
/** @type {WorkerTransport} */
let transport;
/** @type {SpeechPlayer} */
let player;

/** @type {Platform} */
const platform = {
  connect(handlers) {
    transport = new WorkerTransport(
      { model, isEvictable, invitation: location.hash.slice(1) },
      {
        ...handlers,
        onOpen() {
          failure = "";
          sendVoices();
        },
        onSpeak: (event) =>
          player.speak(event, (ok) => transport.send({ type: "spoken", id: event.id, ok })),
        onFile: downloadFile,
        onFailure: showFailure,
      },
    );
    return transport;
  },
  createAudioPlayer(handlers) {
    player = new SpeechPlayer(handlers);
    return player;
  },
  async openMicrophone(...parameters) {
    const closeMicrophone = await openMicrophone(...parameters);
    const releaseButton = captureHeadsetButton(session.catalog.name, handleHeadsetButton);
    return () => {
      releaseButton();
      closeMicrophone();
    };
  },
  handleChoice(kind) {
    const isImport = kind === "import_backup";
    if (isImport) selectBackupFile();
    return isImport;
  },
  renderExtras: () =>
    renderDevicePanel(session, {
      labels,
      isEvictable,
      failure,
      onExport: () => transport.send({ type: "export_backup" }),
      // One byte past the limit is enough for the game to refuse the file.
      onImport: async (file) =>
        transport.sendFile({
          name: file.name,
          content: await file.slice(0, maxBackupBytes + 1).arrayBuffer(),
        }),
    }),
};

function sendVoices() {
  transport.send({ type: "voices", names: listLocalVoices().map(({ name }) => name) });
}

/** Starts push-to-talk. When listening is hands-free, pauses or resumes play instead. */
function handleHeadsetButton() {
  const { view } = session;
  if (view?.audio.listening === "space") session.audio.pushToTalk();
  else if (view?.choices?.kinds.includes("go_on"))
    session.selectChoice(view.choices.optionListId, view.choices.kinds.indexOf("go_on"));
  else session.send({ type: "pressed", kind: "wait" });
}

/** @param {FileMessage} file */
function downloadFile({ name, content }) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** @param {string} labelKey */
function showFailure(labelKey) {
  failure = labels[labelKey];
  document.querySelector("#loading progress")?.remove();
  showLoadingStatus(failure);
  session?.render();
}

/** @param {string} text */
function showLoadingStatus(text) {
  const status = document.querySelector("#loading [role=status]");
  if (status && status.textContent !== text) status.textContent = text;
}

/** @param {number} percent */
function showProgress(percent) {
  document.querySelector("#loading progress")?.setAttribute("value", String(percent));
  const step = percent - (percent % ANNOUNCED_PERCENT_STEP);
  showLoadingStatus(step ? labels.percent.replace("{percent}", String(step)) : labels.downloading);
}

function startGame() {
  document.querySelector("#loading progress")?.removeAttribute("value");
  showLoadingStatus(labels.starting);
  session = startApp(platform);
  window.speechSynthesis?.addEventListener("voiceschanged", sendVoices);
  reportReadableText(session, (request) => transport.send(request));
  // Firefox prompts for this, so it waits until the player has done something.
  const firstGesture = new AbortController();
  for (const gesture of ["click", "keydown"]) {
    const requestPersistence = () => {
      firstGesture.abort();
      navigator.storage?.persist();
    };
    document.addEventListener(gesture, requestPersistence, { signal: firstGesture.signal });
  }
}

installOffline(showProgress).then(startGame, () => showFailure("download_failed"));
