"""A multilayer perceptron, and the expert's trained networks."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from voice_literature.arrays import FloatArray

WEIGHTS_PATH = Path(__file__).with_name("expert.npz")


@dataclass(frozen=True, slots=True)
class NeuralNetwork:
    """Each layer is a matrix whose last column is the bias."""

    layers: tuple[FloatArray, ...]

    @property
    def input_count(self) -> int:
        return int(self.layers[0].shape[1]) - 1

    @property
    def output_count(self) -> int:
        return len(self.layers[-1])

    def __call__(self, inputs: FloatArray) -> FloatArray:
        """Return a column of outputs per column of `inputs`."""
        return self.compute_activations(inputs)[-1]

    def compute_activations(self, inputs: FloatArray) -> list[FloatArray]:
        layer_outputs = [inputs]
        for layer in self.layers:
            outputs = layer[:, :-1] @ layer_outputs[-1]
            outputs += layer[:, -1:]
            if layer is not self.layers[-1]:
                # numpy compares with a row several times faster than with a scalar.
                np.maximum(outputs, np.zeros_like(outputs[0]), out=outputs)
            layer_outputs.append(outputs)
        return layer_outputs


@dataclass(frozen=True, slots=True)
class ExpertModel:
    belief_network: NeuralNetwork
    """Maps a seat's ask history in a half-suit to weights on its hidden cards."""
    value_network: NeuralNetwork
    """Maps a half-suit and the seat on turn to the half-suit's expected result."""
    ask_network: NeuralNetwork
    """Maps an ask to its value after a hit, its value after a miss, and a correction to its score."""
    lookahead_network: NeuralNetwork
    """Maps a half-suit, in the position after an ask, to its share of that ask's value."""

    @staticmethod
    def from_file(path: Path) -> ExpertModel:
        with np.load(path) as archive:
            return ExpertModel(
                *(
                    NeuralNetwork(tuple(archive[key] for key in sorted(archive) if key.startswith(field.name)))
                    for field in fields(ExpertModel)
                )
            )

    def save_weights(self, path: Path) -> None:
        layers = {
            f"{field.name}{depth}": layer
            for field in fields(self)
            for depth, layer in enumerate(getattr(self, field.name).layers)
        }
        np.savez(path, **layers)


@cache
def load_expert_model() -> ExpertModel:
    """Load the weights trained by `scripts.fitting.fit_bots`."""
    return ExpertModel.from_file(WEIGHTS_PATH)
