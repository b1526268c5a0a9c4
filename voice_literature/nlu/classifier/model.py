"""The classifier's network and its stored form: one convolution over word embeddings, pooling and a softmax."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.nlu.classifier.entities import EntityType, TaggedLine
from voice_literature.resources import LOCALE, get_grammar_directory

MODEL_FILE_NAME = "intent_classifier.npz"
UNKNOWN_WORD_INDEX = 0
MIN_TYPO_LENGTH = 5
TAG_INDICES = {entity_type: index for index, entity_type in enumerate((None, *EntityType))}


class IntentClass(msgspec.Struct, frozen=True):
    """One output of the network."""

    label: str
    """The kind and constant fields, as in "set option=deck value=jokers". " + " chains two commands."""
    topics: tuple[str, ...]
    """It is active while any of these grammar topics is."""
    slots: tuple[EntityType, ...] = ()
    requires_slot: bool = False
    number_range: tuple[int, int] | None = None
    """Inclusive. None if the intent's handler validates the number."""


class ModelMetadata(msgspec.Struct, frozen=True):
    words: list[str]
    """The vocabulary, in embedding order. Words with a fitted embedding come first."""
    command_words: dict[str, list[str]]
    """By topic, the unnormalized words of its training sentences."""
    classes: list[IntentClass]
    recognizer_phrases: dict[str, list[str]]
    """By topic, phrases that cover its training sentences' bigrams. They may contain "{player}"."""
    label_words: dict[str, list[int]]
    """By label, the indices of the words of its training sentences."""
    source_digest: str
    """The SHA-256 of the training sentences."""
    calibration_weights: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """A logistic regression from `IntentPrediction.features` to the probability that the prediction is right."""


@dataclass(frozen=True, slots=True, eq=False)
class IntentModel:
    metadata: ModelMetadata
    weights: Mapping[str, FloatArray]
    word_indices: Mapping[str, int]

    def compute_probabilities(self, line: TaggedLine, class_indices: list[int]) -> FloatArray:
        """Return the softmax of `line`, which must not be empty, over `class_indices`."""
        word_indices = np.array([[self._find_word_index(word) for word in line.words]])
        tag_indices = np.array([[TAG_INDICES[entity_type] for entity_type in line.types]])
        _, _, features = compute_features(self.weights, embed_tokens(self.weights, word_indices, tag_indices))
        logits = (features[0] @ self.weights["output"] + self.weights["output_bias"])[class_indices]
        exponentials: FloatArray = np.exp(logits - logits.max())
        return exponentials / exponentials.sum()

    def compute_word_distance(self, line: TaggedLine, label: str) -> float:
        """Return the mean cosine distance from each word of `line`, outside entities, to the nearest of `label`."""
        indices = [self._find_word_index(word) for word, kind in zip(line.words, line.types, strict=True) if not kind]
        vectors = self.weights["pretrained"]
        similarities = vectors[indices] @ vectors[self.metadata.label_words[label]].T / vectors.shape[1]
        return float((1 - similarities.max(axis=1).clip(0, 1)).sum()) / (len(indices) + 1)

    def _find_word_index(self, word: str) -> int:
        """Return the index of `word`, or of a fitted word that is one edit from it."""
        if word in self.word_indices or len(word) < MIN_TYPO_LENGTH:
            return self.word_indices.get(word, UNKNOWN_WORD_INDEX)
        fitted_words = self.metadata.words[: len(self.weights["fitted"])]
        match = process.extractOne(word, fitted_words, scorer=OSA.distance, score_cutoff=1)
        return match[2] if match else UNKNOWN_WORD_INDEX


def embed_tokens(weights: Mapping[str, FloatArray], word_indices: IndexArray, tag_indices: IndexArray) -> FloatArray:
    """Return the (line, token, dimension) embeddings: the pretrained part, then the fitted part."""
    fitted_indices = np.where(word_indices < len(weights["fitted"]), word_indices, UNKNOWN_WORD_INDEX)
    fitted = weights["fitted"][fitted_indices] + weights["tags"][tag_indices]
    return np.concatenate((weights["pretrained"][word_indices], fitted), axis=2, dtype=np.float32)


def compute_features(
    weights: Mapping[str, FloatArray], embeddings: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the three-token windows, the filter activations, and each line's maximum and mean activation."""
    padded = np.pad(embeddings, ((0, 0), (1, 1), (0, 0)))
    windows = np.concatenate((padded[:, :-2], embeddings, padded[:, 2:]), axis=2)
    products = windows.reshape(-1, windows.shape[2]) @ weights["filters"] + weights["filter_bias"]
    activations = np.maximum(products, 0).reshape(*windows.shape[:2], -1)
    return windows, activations, np.concatenate((activations.max(axis=1), activations.mean(axis=1)), axis=1)


@cache
def load_intent_model(locale: str = LOCALE) -> IntentModel:
    with np.load(get_grammar_directory(locale) / MODEL_FILE_NAME) as arrays:
        metadata = msgspec.json.decode(arrays["metadata"].tobytes(), type=ModelMetadata)
        names = [name for name in arrays.files if f"{name}_scale" in arrays.files]
        weights = {name: arrays[name].astype(np.float32) * arrays[f"{name}_scale"] for name in names}
    return IntentModel(metadata, weights, {word: index for index, word in enumerate(metadata.words)})


def save_intent_model(path: Path, metadata: ModelMetadata, weights: Mapping[str, FloatArray]) -> None:
    """Write the model, with `weights` quantized to 8 bits by column."""
    arrays = {"metadata": np.frombuffer(msgspec.json.encode(metadata), np.uint8)}
    for name, values in weights.items():
        scale = np.abs(values).max(axis=0) / np.float32(127) + np.float32(1e-9)
        arrays |= {name: np.round(values / scale).astype(np.int8), f"{name}_scale": scale}
    np.savez_compressed(path, allow_pickle=False, **arrays)
