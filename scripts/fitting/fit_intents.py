"""Fit the intent classifier, and write it to the grammar directory. It takes about three minutes on one core.

The word embeddings are those of minishlab/potion-base-8M (MIT licence), which is downloaded from Hugging Face.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

from scripts.benchmarks.prompt_labels import NAMES
from scripts.fitting.calibrate_intents import calibrate_model
from scripts.fitting.intent_samples import SCREENS, SampleGenerator, compute_source_digest
from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.nlu.classifier.entities import tag_entities
from voice_literature.nlu.classifier.model import (
    MODEL_FILE_NAME,
    TAG_INDICES,
    UNKNOWN_WORD_INDEX,
    ModelMetadata,
    compute_features,
    embed_tokens,
    save_intent_model,
)
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.tokenization import split_words
from voice_literature.resources import get_grammar_directory

EMBEDDING_REPOSITORY = "minishlab/potion-base-8M"
PRETRAINED_WORD_COUNT, PRETRAINED_SIZE, FITTED_SIZE, FILTER_COUNT = 11_000, 128, 32, 256
BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 128, 0.006, 0.02
WORD_DROPOUT, FITTED_DROPOUT, FEATURE_DROPOUT, EMBEDDING_NOISE = 0.05, 0.35, 0.25, 0.6


def load_embeddings(fitted_words: Sequence[str]) -> tuple[list[str], FloatArray]:
    """Return the vocabulary and its embeddings, of unit variance. `fitted_words` come first."""
    vectors = load_file(hf_hub_download(EMBEDDING_REPOSITORY, "model.safetensors"))["embeddings"]
    tokenizer = json.loads(Path(hf_hub_download(EMBEDDING_REPOSITORY, "tokenizer.json")).read_text("utf-8"))
    pieces = tokenizer["model"]["vocab"]

    def embed_word(word: str, marker: str = "") -> Any:
        length = next((n for n in range(len(word), 0, -1) if marker + word[:n] in pieces), 0)
        return vectors[pieces[marker + word[:length]]] + embed_word(word[length:], "##") if length else 0 * vectors[0]

    frequent_words = [word for word in sorted(pieces, key=pieces.get) if word.isascii() and word.isalpha()]
    words = list(dict.fromkeys(["[unk]", "", *fitted_words, *frequent_words[:PRETRAINED_WORD_COUNT]]))
    table = np.array([embed_word(word) for word in words], np.float32)[:, :PRETRAINED_SIZE]
    table[UNKNOWN_WORD_INDEX] = 0
    return words, table * PRETRAINED_SIZE**0.5 / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-6)


def compute_gradients(
    weights: dict[str, FloatArray],
    word_indices: IndexArray,
    tag_indices: IndexArray,
    targets: IndexArray,
    masks: NDArray[np.bool],
    rng: np.random.Generator,
) -> tuple[float, dict[str, FloatArray]]:
    """Return the mean cross-entropy over the classes in `masks`, and its gradients, under dropout."""
    word_indices = np.where(rng.random(word_indices.shape) < WORD_DROPOUT, UNKNOWN_WORD_INDEX, word_indices)
    fitted_indices = np.where(rng.random(word_indices.shape) < FITTED_DROPOUT, UNKNOWN_WORD_INDEX, word_indices)
    embeddings = embed_tokens(weights, fitted_indices, tag_indices)
    noise = rng.standard_normal((*word_indices.shape, PRETRAINED_SIZE), np.float32)
    embeddings[..., :PRETRAINED_SIZE] = weights["pretrained"][word_indices] + EMBEDDING_NOISE * noise
    windows, activations, features = compute_features(weights, embeddings)
    keep = (rng.random(features.shape, np.float32) > FEATURE_DROPOUT) / np.float32(1 - FEATURE_DROPOUT)
    logits = np.where(masks, (features * keep) @ weights["output"] + weights["output_bias"], -np.inf)
    errors = np.exp(logits - logits.max(axis=1, keepdims=True))
    errors /= errors.sum(axis=1, keepdims=True)
    rows = np.arange(len(targets))
    loss = -np.log(errors[rows, targets] + 1e-9).mean()
    errors[rows, targets] -= 1
    errors /= BATCH_SIZE
    max_errors, mean_errors = np.split((errors @ weights["output"].T * keep)[:, None], 2, axis=2)
    is_max = activations == features[:, None, :FILTER_COUNT]
    filter_errors = (is_max * max_errors + mean_errors / activations.shape[1]) * (activations > 0)
    filter_errors = filter_errors.reshape(-1, FILTER_COUNT)
    fitted_filters = weights["filters"].reshape(3, -1, FILTER_COUNT)[:, PRETRAINED_SIZE:].reshape(-1, FILTER_COUNT)
    left, center, right = np.split((filter_errors @ fitted_filters.T).reshape(*word_indices.shape, -1), 3, axis=2)
    center[:, :-1] += left[:, 1:]
    center[:, 1:] += right[:, :-1]
    gradients = {
        "output": (features * keep).T @ errors,
        "output_bias": errors.sum(axis=0),
        "filters": windows.reshape(len(filter_errors), -1).T @ filter_errors,
        "filter_bias": filter_errors.sum(axis=0),
    }
    for name, indices in (("fitted", fitted_indices), ("tags", tag_indices)):
        gradients[name] = np.zeros_like(weights[name])
        np.add.at(gradients[name], indices, center)
    return loss, gradients


def fit_weights(
    weights: dict[str, FloatArray], batches: dict[int, list[NDArray[Any]]], epoch_count: int, rng: np.random.Generator
) -> None:
    """Update `weights` by AdamW with a linear decay. `batches` maps a line length to its sample arrays."""
    moments = {name: (np.zeros_like(values), np.zeros_like(values)) for name, values in weights.items()}
    step = 0
    for epoch in range(epoch_count):
        selections = [
            (arrays, rows)
            for arrays in batches.values()
            for rows in np.array_split(rng.permutation(len(arrays[0])), -(-len(arrays[0]) // BATCH_SIZE))
        ]
        losses = []
        for index in rng.permutation(len(selections)):
            arrays, rows = selections[index]
            word_indices, tag_indices, targets, masks = (array[rows] for array in arrays)
            loss, gradients = compute_gradients(weights, word_indices, tag_indices, targets, masks, rng)
            losses.append(loss)
            step += 1
            rate = LEARNING_RATE * min(step / 100, 1 - (step - 1) / (epoch_count * len(selections)))
            for name, gradient in gradients.items():
                mean, square = moments[name]
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient + 1e-14 - square)
                weights[name] -= rate * (mean / np.sqrt(square / (1 - 0.99**step)) + WEIGHT_DECAY * weights[name])
                mean[np.abs(mean) < 1e-20] = 0  # Denormal numbers are slow.
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)


def select_recognizer_phrases(phrases: Iterable[str]) -> list[str]:
    """Return the pieces of `phrases` that add a bigram, split at cards and at typed-only words."""
    known_bigrams, selected, typed_only_words = set[tuple[str, str]](), [], get_word_list("typed_only_words")
    for phrase in sorted(set(phrases), key=lambda text: (-len(text.split()), text)):
        words = ("|" if word in typed_only_words or word.isdigit() else word for word in phrase.split())
        for piece in filter(None, map(str.split, " ".join(words).split("|"))):
            bigrams = set(pairwise(("", *piece, "")))
            if len(bigrams - known_bigrams) > len(bigrams) // 5:
                known_bigrams |= bigrams
                selected.append(" ".join(piece))
    return selected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=11)
    arguments = parser.parse_args()
    generator = SampleGenerator(random.Random(0))
    player_aliases, classes = build_player_aliases(NAMES), generator.classes
    lines = [tag_entities(sample.text, player_aliases) for sample in generator.samples]
    fitted_words = sorted(Counter(word for line in lines for word in line.words if word))
    words, pretrained = load_embeddings(fitted_words)
    word_indices = {word: index for index, word in enumerate(words)}
    masks = np.array([[not set(screen).isdisjoint(item.topics) for item in classes] for screen in SCREENS])
    rows_by_length = defaultdict(list)
    for line, (_, class_index, screen_index) in zip(lines, generator.samples, strict=True):
        indices = [word_indices[word] for word in line.words], [TAG_INDICES[tag] for tag in line.types]
        rows_by_length[len(line.words)].append((*indices, class_index, masks[screen_index]))
    print(f"{len(lines)} samples, {len(classes)} classes, {len(words)} words", flush=True)
    rng, window_size = np.random.default_rng(0), 3 * (PRETRAINED_SIZE + FITTED_SIZE)
    weights = {
        name: scale * rng.standard_normal(shape, np.float32)
        for name, shape, scale in (
            ("fitted", (len(fitted_words) + 2, FITTED_SIZE), 0.3),
            ("tags", (len(TAG_INDICES), FITTED_SIZE), 0.7),
            ("filters", (window_size, FILTER_COUNT), window_size**-0.5),
            ("filter_bias", FILTER_COUNT, 0.0),
            ("output", (2 * FILTER_COUNT, len(classes)), 0.02),
            ("output_bias", len(classes), 0.0),
        )
    } | {"pretrained": pretrained}
    batches = {length: [*map(np.array, zip(*rows, strict=True))] for length, rows in rows_by_length.items() if length}
    fit_weights(weights, batches, arguments.epochs, rng)
    phrases = {topic: select_recognizer_phrases(items) for topic, items in generator.phrases.items()}
    command_words = {topic: sorted(set(" ".join(items).split()) - {"{player}"}) for topic, items in phrases.items()}
    label_words = {
        label: sorted({word_indices[word] for text in texts for word in split_words(text) if word in word_indices})
        for label, texts in generator.texts_by_label.items()
    }
    metadata = ModelMetadata(words, command_words, classes, phrases, label_words, compute_source_digest())
    save_intent_model(get_grammar_directory() / MODEL_FILE_NAME, metadata, weights)
    calibrate_model()


if __name__ == "__main__":
    main()
