"""A differentiable PyTorch port of the acoustic model of vosk-model-small-en-us-0.15.

It follows Kaldi's arithmetic, except for the times at which the i-vector is updated.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scripts.adaptation.kaldi_files import KaldiReader
from voice_literature.audio.asr.adaptation import BASE_DIGEST_KEY

BANDS = 40
SUBSAMPLED_FROM, LAST_LAYER = 5, 12
CHUNK = 51
IVECTOR_DELAYS = (0, 1, 1, 1, 2, 9)
"""In chunks, from speech onset to the first i-vector. Each clip samples one."""
RANK = 16

type Layer = Callable[[Tensor], Tensor]


def compute_mfcc(sound: Tensor) -> Tensor:
    """Return the (batch, time, coefficient) MFCCs of `sound`, which is on a 16-bit scale."""
    frames = (sound + torch.randn_like(sound)).unfold(1, 400, 160)
    frames = frames - frames.mean(-1, keepdim=True)
    frames = frames - 0.97 * torch.cat((frames[..., :1], frames[..., :-1]), -1)
    spectra = torch.fft.rfft(frames * torch.hann_window(400, periodic=False) ** 0.85, 512)
    return ((spectra.real**2 + spectra.imag**2) @ _MEL).log() @ _DCT_MATRIX


def _build_mel_filterbank() -> Tensor:
    pitch = np.log1p(np.arange(257) * 31.25 / 700)
    low, high = np.log1p(20 / 700), np.log1p(7600 / 700)
    band_position = (pitch - low) / (high - low) * (BANDS + 1) - 1
    return torch.tensor(np.maximum(1 - abs(band_position[:, None] - np.arange(BANDS)), 0)).float()


def _build_dct_matrix() -> Tensor:
    order = np.arange(BANDS)
    cosines = np.cos(np.pi / BANDS * np.outer(order + 0.5, order))
    lifter = 1 + 11 * np.sin(np.pi * order / 22)
    return torch.tensor(cosines * np.sqrt(np.where(order, 2, 1) / BANDS) * lifter).float()


_MEL, _DCT_MATRIX = _build_mel_filterbank(), _build_dct_matrix()


def _apply_time_shift(rows: Tensor, offset: int) -> Tensor:
    times = (torch.arange(rows.shape[1]) + offset).clamp(0, rows.shape[1] - 1)
    return rows.index_select(1, times) if offset else rows


class IVectorExtractor:
    """Computes the i-vector, a running estimate of the speaker and the channel."""

    def __init__(self, directory: Path) -> None:
        self._projection = KaldiReader(directory / "final.mat").read_array()
        sums = [float(word) for word in (directory / "global_cmvn.stats").read_text().split()[1:42]]
        self._mean = torch.tensor(sums[:-1]) / sums[-1]
        mixture = KaldiReader(directory / "final.dubm")
        self._mixture = [mixture.skip_past(tag).read_array() for tag in ("<GCONSTS>", "<MEANS_INVVARS>", "<INV_VARS>")]
        extractor = KaldiReader(directory / "final.ie").skip_past("<M>")
        means = torch.stack([extractor.read_array() for _ in range(extractor.read_number())])
        extractor.skip_past("<SigmaInv>")
        self._linear = torch.stack([extractor.read_array() for _ in means]) @ means
        self._quadratic = means.mT @ self._linear
        self._prior = torch.zeros(means.shape[-1])
        self._prior[0] = extractor.skip_past("<IvectorOffset>").read_number("d")

    @torch.no_grad()
    def __call__(self, features: Tensor, voiced: Tensor, *, is_live: bool) -> Tensor:
        """With `is_live`, delay the i-vector as a streaming decoder does.

        A model trained without the delay would depend on the i-vector, and miss the first words.
        """
        length = features.shape[1]
        voiced = voiced.cummax(1).values if is_live else voiced
        frame_counts = torch.arange(1, length + 1)[:, None]
        centered = self._apply_projection(features - (features.cumsum(1) + 200 * self._mean) / (frame_counts + 200))
        constants, means, precisions = self._mixture
        best, best_indices = (constants + centered @ means.T - centered**2 @ precisions.T / 2).topk(5)
        occupancies = torch.zeros(*best.shape[:2], len(constants))
        occupancies.scatter_(2, best_indices, 0.1 * best.softmax(-1) * voiced[..., None])
        occupancies, uncentered = (
            functional.pad(rows, (0, 0, 0, -length % CHUNK)).unflatten(1, (-1, CHUNK))
            for rows in (occupancies, self._apply_projection(features))
        )
        linear = (occupancies.mT @ uncentered).flatten(2) @ self._linear.flatten(0, 1)
        quadratic = torch.tensordot(occupancies.sum(2), self._quadratic, 1)
        vectors = torch.linalg.solve(quadratic.cumsum(1) + torch.eye(len(self._prior)), linear.cumsum(1) + self._prior)
        vectors = vectors - self._prior
        if is_live:
            delay = torch.tensor(IVECTOR_DELAYS)[torch.randint(len(IVECTOR_DELAYS), (len(voiced), 1))]
            is_known = (occupancies.sum((2, 3)) > 0).cumsum(1) > delay
            vectors = _apply_time_shift(vectors, 1) * is_known[..., None]
        return vectors.repeat_interleave(CHUNK, 1)[:, :length]

    def _apply_projection(self, features: Tensor) -> Tensor:
        spliced = torch.cat([_apply_time_shift(features, offset) for offset in range(-3, 4)], -1)
        return functional.linear(spliced, self._projection[:, :-1], self._projection[:, -1])


class LowRankLayer(nn.Module):
    """A frozen affine layer with a trainable low-rank update and bias shift."""

    def __init__(self, file: KaldiReader, name: str, tag: str = "<LinearParams>") -> None:
        super().__init__()
        self._weight = file.find_component(name).skip_past(tag).read_array()
        self._weight_offset = file.data_offset
        self._bias = file.skip_past("<BiasParams>").read_array() if tag != "<Params>" else torch.zeros(0)
        self._bias_offset = file.data_offset
        rows, columns = self._weight.shape
        self.left = nn.Parameter(torch.zeros(rows, RANK))
        self.right = nn.Parameter(torch.randn(RANK, columns) / columns**0.5)
        self.shift = nn.Parameter(torch.zeros_like(self._bias))
        self.requires_grad_(False)

    def forward(self, rows: Tensor) -> Tensor:
        bias = self._bias + self.shift if len(self._bias) else None
        return functional.linear(rows, torch.addmm(self._weight, self.left, self.right), bias)

    def get_updates(self) -> dict[int, tuple[Tensor, Tensor]]:
        """Return the two factors for each byte offset, as `write_adapted_model` reads them."""
        changes = {self._weight_offset: (self.left, self.right)}
        if len(self._bias):
            changes[self._bias_offset] = self.shift[:, None], torch.ones(1, 1)
        return changes


class AcousticModel(nn.Module):
    """All parameters start frozen. `adaptable_layers` are those that may be trained."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self._file = KaldiReader(directory / "am" / "final.mdl")
        self._ivector_extractor = IVectorExtractor(directory / "ivector")
        self.adaptable_layers = nn.ModuleList()
        self._scale = self._build_batch_norm("delta")
        self._first = (self._add_adaptable_layer("tdnn1.affine"), self._build_batch_norm("tdnn1.batchnorm"))
        self._layers = [
            (
                self._build_tdnn_layer(f"tdnnf{layer}.linear", layer),
                self._build_tdnn_layer(f"tdnnf{layer}.affine", layer),
                self._build_batch_norm(f"tdnnf{layer}.batchnorm"),
            )
            for layer in range(2, LAST_LAYER + 1)
        ]
        self._last = self._add_adaptable_layer("prefinal-l", "<Params>")
        self.chain_head = self._build_head("prefinal-chain", "output")
        """Maps the hidden representation to the scores that Vosk decodes."""
        self.xent_head = self._build_head("prefinal-xent", "output-xent")
        """Maps the hidden representation to the log probability of each acoustic state."""

    def forward(self, features: Tensor, voiced: Tensor, *, is_live: bool = False) -> Tensor:
        """Return the hidden representation, one row per 30 ms."""
        delta = _apply_time_shift(features, 1) - _apply_time_shift(features, -1)
        delta_delta = _apply_time_shift(features, 2) + _apply_time_shift(features, -2) - 2 * features
        rows = self._scale(torch.cat((features, delta, delta_delta), -1))
        affine, norm = self._first
        ivectors = self._ivector_extractor(features, voiced, is_live=is_live)
        rows = norm(affine(torch.cat((rows, ivectors), -1)).relu())
        for layer, (narrow, widen, norm) in enumerate(self._layers, 2):
            rows = rows[:, ::3].contiguous() if layer == SUBSAMPLED_FROM else rows
            rows = norm(widen(narrow(rows)).relu()).add(rows, alpha=0.75)
        return self._last(rows)

    def save_updates(self, path: Path) -> None:
        factors = {
            f"{offset}.{side}": factor.detach().half().numpy()
            for layer in self.adaptable_layers
            for offset, pair in layer.get_updates().items()
            for side, factor in zip(("left", "right"), pair, strict=True)
        }
        np.savez(path, allow_pickle=False, **factors | {BASE_DIGEST_KEY: self._file.sha256})

    def _build_head(self, name: str, output: str) -> Layer:
        widen = LowRankLayer(self._file, f"{name}.affine")
        narrow = LowRankLayer(self._file, f"{name}.linear", "<Params>")
        last = LowRankLayer(self._file, f"{output}.affine")
        first_norm, second_norm = (self._build_batch_norm(f"{name}.batchnorm{index}") for index in (1, 2))

        def apply_head(rows: Tensor) -> Tensor:
            rows = first_norm(widen(rows).relu())
            return last(second_norm(narrow(rows))).log_softmax(-1)

        return apply_head

    def _build_batch_norm(self, name: str) -> Layer:
        mean = self._file.find_component(name).skip_past("<StatsMean>").read_array()
        scale = (self._file.skip_past("<StatsVar>").read_array() + 1e-3).rsqrt()
        return lambda rows: torch.addcmul(-mean * scale, rows, scale)

    def _add_adaptable_layer(self, *layer_arguments: str) -> Layer:
        layer = LowRankLayer(self._file, *layer_arguments)
        self.adaptable_layers.append(layer)
        return layer

    def _build_tdnn_layer(self, name: str, layer: int) -> Layer:
        step = 3 if layer >= SUBSAMPLED_FROM else 1
        offsets = self._file.find_component(name).skip_past("<TimeOffsets>").read_integers()
        affine = self._add_adaptable_layer(name)
        return lambda rows: affine(torch.cat([_apply_time_shift(rows, offset // step) for offset in offsets], -1))
