"""Silero's voice activity network in NumPy, since neither of its native runtimes has a build for Pyodide."""

import io
import math
import struct

import numpy as np

from voice_literature.audio.samples import Samples

GGML_HEADER_BYTES = 106
"""The magic number, the model's name and version, and its layer sizes."""
CONTEXT_SAMPLES = 64
"""The end of the previous window, which precedes each input."""
STFT_HOP_SAMPLES = 128
ENCODER_STRIDES = (1, 2, 2, 1)


class SileroNetwork:
    """A short-time Fourier transform, four convolutions, an LSTM cell and a linear output."""

    def __init__(self, ggml_file: bytes) -> None:
        tensors = parse_ggml_tensors(ggml_file)
        self._taper = tensors["stft.forward_basis_buffer"][0, 0]
        self._encoder = [
            (tensors[f"encoder.{index}.reparam_conv.weight"], tensors[f"encoder.{index}.reparam_conv.bias"], stride)
            for index, stride in enumerate(ENCODER_STRIDES)
        ]
        self._lstm_weights = np.hstack([tensors["decoder.rnn.weight_ih"], tensors["decoder.rnn.weight_hh"]])
        self._lstm_bias = tensors["decoder.rnn.bias_ih"] + tensors["decoder.rnn.bias_hh"]
        self._output_weights, self._output_bias = tensors["decoder.decoder.2.weight"], tensors["decoder.decoder.2.bias"]
        self.reset()

    def reset(self) -> None:
        self._context = np.zeros(CONTEXT_SAMPLES, np.float32)
        self._hidden = self._cell = np.zeros_like(self._output_weights)

    def estimate_probability(self, window: Samples) -> float:
        """Return the probability that `window`, the stream's next 512 samples, is speech."""
        audio = np.concatenate([self._context, window, window[-2 : -2 - CONTEXT_SAMPLES : -1]])
        self._context = window[-CONTEXT_SAMPLES:]
        frames = np.lib.stride_tricks.sliding_window_view(audio, len(self._taper))[::STFT_HOP_SAMPLES]
        features = np.abs(np.fft.rfft(frames * self._taper))
        for weights, bias, stride in self._encoder:
            padding = np.zeros_like(features[:1])
            padded = np.concatenate([padding, features, padding])
            patches = np.array([padded[start : start + 3].T.ravel() for start in range(0, len(features), stride)])
            features = np.maximum(np.einsum("ti,oi->to", patches, weights.reshape(len(bias), -1)) + bias, 0)
        lstm_input = np.concatenate([features[0], self._hidden])
        gates = (np.einsum("oi,i->o", self._lstm_weights, lstm_input) + self._lstm_bias).reshape(4, -1)
        input_gate, forget_gate, _, output_gate = _apply_sigmoid(gates)
        self._cell = forget_gate * self._cell + input_gate * np.tanh(gates[2])
        self._hidden = output_gate * np.tanh(self._cell)
        return float(_apply_sigmoid(self._output_weights @ np.maximum(self._hidden, 0) + self._output_bias))


def parse_ggml_tensors(content: bytes) -> dict[str, Samples]:
    """Return the tensors of Silero's GGML file as float32, by name without the prefix `_model.`."""
    stream, tensors = io.BytesIO(content[GGML_HEADER_BYTES:]), {}
    while header := stream.read(12):
        dimension_count, name_length, is_half_precision = struct.unpack("<3i", header)
        shape = struct.unpack(f"<{dimension_count}i", stream.read(4 * dimension_count))[::-1]
        name = stream.read(name_length).decode().removeprefix("_model.")
        dtype = np.dtype("<f2" if is_half_precision else "<f4")
        values = np.frombuffer(stream.read(math.prod(shape) * dtype.itemsize), dtype)
        tensors[name] = values.reshape(shape).astype(np.float32)
    return tensors


def _apply_sigmoid(values: Samples) -> Samples:
    return (1 + np.tanh(values / 2)) / 2
