// A headset's play/pause button, through the Media Session API.

const SAMPLE_RATE = 8000;
/** Chrome gives a media session only to media longer than five seconds. */
const SILENCE_SECONDS = 10;
/** @type {MediaSessionAction[]} */
const ACTIONS = ["play", "pause"];

/**
 * Calls `onPress` for each press, until the returned function is called. Browsers send the button
 * only to a page that is playing a media element, so this loops a silent one.
 * @param {string} title Shown on the lock screen.
 * @param {() => void} onPress
 */
export function captureHeadsetButton(title, onPress) {
  const { mediaSession } = navigator;
  if (!mediaSession) return () => {};
  const silence = new Audio(URL.createObjectURL(createSilentWav()));
  silence.loop = true;
  // Where autoplay is refused, the button keeps its usual function.
  silence.play().catch(() => {});
  mediaSession.metadata = new MediaMetadata({ title });
  for (const action of ACTIONS) mediaSession.setActionHandler(action, onPress);
  return () => {
    for (const action of ACTIONS) mediaSession.setActionHandler(action, null);
    silence.pause();
    URL.revokeObjectURL(silence.src);
  };
}

/** Returns `SILENCE_SECONDS` of 16-bit mono silence. */
function createSilentWav() {
  const samples = new Int16Array(SAMPLE_RATE * SILENCE_SECONDS);
  const parts = [
    ...["RIFF", Uint32Array.of(36 + samples.byteLength), "WAVE"],
    ...["fmt ", Uint32Array.of(16), Uint16Array.of(1, 1)],
    ...[Uint32Array.of(SAMPLE_RATE, 2 * SAMPLE_RATE), Uint16Array.of(2, 16)],
    ...["data", Uint32Array.of(samples.byteLength), samples],
  ];
  return new Blob(parts, { type: "audio/wav" });
}
