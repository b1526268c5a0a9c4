"""Backpropagation and the optimizer for a `NeuralNetwork`."""

from itertools import pairwise

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.neural_network import NeuralNetwork

_MOMENTUM, _VARIANCE_DECAY = 0.9, 0.99
_BASIS_INTERVAL = 20
"""The number of steps between eigendecompositions."""
_WEIGHT_DECAY = 0.02


def initialize_network(sizes: tuple[int, ...], rng: np.random.Generator) -> NeuralNetwork:
    """Return a network with input, hidden and output `sizes`, whose initial outputs are zero."""
    layers = [
        rng.normal(0, inputs**-0.5, (outputs, inputs + 1)).astype(np.float32) for inputs, outputs in pairwise(sizes)
    ]
    layers[-1][:] = 0
    return NeuralNetwork(tuple(layers))


def copy_weights(source: NeuralNetwork, target: NeuralNetwork) -> None:
    """Make the wider `target` compute the same function as `source`. Its extra inputs and units start unused."""
    for source_layer, layer in zip(source.layers, target.layers, strict=True):
        rows = layer[: len(source_layer)]
        rows[:] = 0
        rows[:, : source_layer.shape[1] - 1], rows[:, -1] = source_layer[:, :-1], source_layer[:, -1]


class SoapOptimizer:
    """Adam in the eigenbasis of each layer's gradient covariance (SOAP), which suits correlated input features."""

    def __init__(self, network: NeuralNetwork) -> None:
        self.network = network
        self._layers = list(map(_LayerState, network.layers))

    def update_weights(self, activations: list[FloatArray], output_gradients: FloatArray, learning_rate: float) -> None:
        """Update the network in place. `output_gradients` are the loss's derivatives with respect to the outputs."""
        gradients = compute_gradients(self.network, activations, output_gradients)
        for weights, layer, gradient in zip(self.network.layers, self._layers, gradients, strict=True):
            weights -= learning_rate * (layer.compute_step(gradient) + _WEIGHT_DECAY * weights)


class _LayerState:
    def __init__(self, weights: FloatArray) -> None:
        self._step_count = 0
        self._mean, self._variance = np.zeros_like(weights), np.zeros_like(weights)
        self._covariances = [np.zeros((size, size)) for size in weights.shape]
        self._bases = [np.eye(size, dtype=np.float32) for size in weights.shape]

    def compute_step(self, gradient: FloatArray) -> FloatArray:
        self._step_count += 1
        left, right = self._bases
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._variance += (1 - _VARIANCE_DECAY) * ((left.T @ gradient @ right) ** 2 + 1e-20 - self._variance)
        correction = (1 - _VARIANCE_DECAY**self._step_count) ** 0.5 / (1 - _MOMENTUM**self._step_count)
        step: FloatArray = left @ (left.T @ self._mean @ right / (np.sqrt(self._variance) + 1e-8)) @ right.T
        for covariance, factor in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance += (1 - _VARIANCE_DECAY) * (factor @ factor.T - covariance)
        if self._step_count % _BASIS_INTERVAL == 2:
            self._bases = [np.linalg.eigh(covariance)[1].astype(np.float32) for covariance in self._covariances]
            self._variance = (self._bases[0].T @ left) ** 2 @ self._variance @ (right.T @ self._bases[1]) ** 2
        step *= correction
        return step


def compute_gradients(
    network: NeuralNetwork, activations: list[FloatArray], output_gradients: FloatArray
) -> list[FloatArray]:
    layer_gradients = []
    delta = output_gradients.astype(activations[-1].dtype)
    for depth in reversed(range(len(network.layers))):
        inputs = activations[depth]
        layer_gradients.append(np.hstack([delta @ inputs.T, delta.sum(1, keepdims=True)]))
        if depth:
            weights = network.layers[depth][:, :-1].T
            delta = weights * delta if len(delta) == 1 else weights @ delta
            delta *= inputs > 0
    return layer_gradients[::-1]
