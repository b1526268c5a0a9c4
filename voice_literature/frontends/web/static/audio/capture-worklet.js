// An audio worklet that decimates the microphone and the game's speech to about 16 kHz, and posts
// them in frames of 20 ms. audio_frames.py has the format.

const DECIMATION = Math.max(1, Math.floor(sampleRate / 16000));
const OUTPUT_RATE = Math.round(sampleRate / DECIMATION);
const FRAME_LENGTH = Math.round(OUTPUT_RATE / 50);
const HEADER_LENGTH = 2;
const FULL_SCALE = 32767;
const TAPS = designLowPass(16 * DECIMATION + 1, 0.47 / DECIMATION);

/**
 * Returns the taps of an anti-aliasing filter: a Hamming-windowed sinc with unit gain.
 * @param {number} length
 * @param {number} cutoff In cycles per sample.
 */
function designLowPass(length, cutoff) {
  const taps = Float32Array.from({ length }, (_, index) => {
    const time = index - (length - 1) / 2;
    const sinc = time ? Math.sin(2 * Math.PI * cutoff * time) / (Math.PI * time) : 2 * cutoff;
    return sinc * (0.54 + 0.46 * Math.cos((2 * Math.PI * time) / (length - 1)));
  });
  const sum = taps.reduce((total, tap) => total + tap);
  return taps.map((tap) => tap / sum);
}

class CaptureProcessor extends AudioWorkletProcessor {
  /** A ring buffer for each input. Each sample is stored twice, so a filter window never wraps. */
  histories = [0, 1].map(() => new Float32Array(2 * TAPS.length));
  writeIndex = 0;
  phase = 0;
  frame = new Int16Array(HEADER_LENGTH + 2 * FRAME_LENGTH);
  sampleCount = 0;

  /** @param {Float32Array[][]} inputs The microphone, and the speech bus. */
  process(inputs) {
    const length = inputs[0][0]?.length ?? 0;
    for (let i = 0; i < length; i++) {
      for (let input = 0; input < 2; input++) {
        const sample = inputs[input][0]?.[i] ?? 0;
        this.histories[input][this.writeIndex] = sample;
        this.histories[input][this.writeIndex + TAPS.length] = sample;
      }
      this.writeIndex = (this.writeIndex + 1) % TAPS.length;
      this.phase = (this.phase + 1) % DECIMATION;
      if (!this.phase) this.appendSample();
    }
    return true;
  }

  /** Appends one filtered sample of each input to the frame, and posts the frame when full. */
  appendSample() {
    for (let input = 0; input < 2; input++) {
      const history = this.histories[input];
      let sum = 0;
      for (let tap = 0; tap < TAPS.length; tap++) sum += TAPS[tap] * history[this.writeIndex + tap];
      const clipped = Math.max(-1, Math.min(1, sum));
      this.frame[HEADER_LENGTH + input * FRAME_LENGTH + this.sampleCount] = Math.round(
        clipped * FULL_SCALE,
      );
    }
    this.sampleCount = (this.sampleCount + 1) % FRAME_LENGTH;
    if (this.sampleCount) return;
    const channelCount = this.frame.subarray(HEADER_LENGTH + FRAME_LENGTH).some(Boolean) ? 2 : 1;
    this.frame.set([OUTPUT_RATE, channelCount]);
    const { buffer } = this.frame.slice(0, HEADER_LENGTH + channelCount * FRAME_LENGTH);
    this.port.postMessage(buffer, [buffer]);
  }
}

registerProcessor("capture", CaptureProcessor);
