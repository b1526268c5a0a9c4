// Microphone capture.

/** @import { AudioGraph } from "../platform.d.ts" */

// The game cancels noise and echo itself. With a second echo canceller in series, speech during
// playback is seldom recognized.
const CONSTRAINTS = {
  channelCount: 1,
  echoCancellation: false,
  noiseSuppression: false,
  autoGainControl: false,
};

/**
 * Starts capturing from the default microphone. Rejects as `getUserMedia` does.
 * @param {AudioGraph} graph
 * @param {(frame: ArrayBuffer) => void} onFrame Called with each 20 ms frame.
 * @param {() => void} onLost Called if the device is removed or its permission is revoked.
 * @returns {Promise<() => void>} A function that closes the microphone.
 */
export async function openMicrophone({ context, speechBus }, onFrame, onLost) {
  await context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
  const mediaStream = await navigator.mediaDevices.getUserMedia({ audio: CONSTRAINTS });
  const [track] = mediaStream.getAudioTracks();
  const source = new MediaStreamAudioSourceNode(context, { mediaStream });
  const capture = new AudioWorkletNode(context, "capture", {
    numberOfInputs: 2,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  source.connect(capture, 0, 0);
  speechBus.connect(capture, 0, 1);
  // The node outputs silence, but Safari processes only nodes that reach the destination.
  capture.connect(context.destination);
  capture.port.onmessage = ({ data }) => onFrame(data);
  track.onended = onLost;
  return () => {
    track.stop();
    capture.port.close();
    source.disconnect();
    speechBus.disconnect(capture);
    capture.disconnect();
  };
}
