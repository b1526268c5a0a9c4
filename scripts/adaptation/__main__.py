"""Adapt the acoustic model to noise, by teacher-student training on clean and augmented speech."""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from scripts.adaptation.acoustic_model import AcousticModel, compute_mfcc
from scripts.adaptation.alignment import ForcedAligner
from scripts.adaptation.augmentation import AudioAugmenter, Batch
from scripts.adaptation.training_speech import SpeechSampler
from scripts.adaptation.transition_model import TransitionModel
from scripts.simulation import recordings
from voice_literature.audio.asr import adaptation
from voice_literature.audio.asr.recognizer import TARGET_PEAK
from voice_literature.storage.models import find_model

STEPS, MAX_LEARNING_RATE = 4000, 1e-3
CLIPS_PER_STEP, AUGMENTATIONS_PER_CLIP = 6, 2
FRAME_WEIGHT = 0.3
"""Weight of the frame-level loss, which regularizes the sequence-level loss."""
SURVEY_BATCHES, SURVEY_BATCH_SIZE = 50, 40
VOICED_BELOW_PEAK = 0.02
REPORT_INTERVAL = 100


def extract_features(clean: Tensor) -> tuple[Tensor, Tensor]:
    """Return the MFCCs of `clean` audio, and a mask of its voiced frames."""
    return compute_mfcc(clean), clean.unfold(1, 400, 160).abs().amax(-1) > VOICED_BELOW_PEAK * TARGET_PEAK


def estimate_transitions(model: AcousticModel, augmenter: AudioAugmenter) -> TransitionModel:
    """Estimate the transition model from the output of `model` on an hour of clean speech."""
    paths = []
    for _ in range(SURVEY_BATCHES):
        _, clean, _ = augmenter.generate_batch(SURVEY_BATCH_SIZE, augmentation_count=0)
        observed = model.xent_head(model(*extract_features(torch.tensor(clean))))
        paths.append(observed.argmax(-1))
    return TransitionModel(torch.cat(paths), state_count=observed.shape[-1])


def compute_loss(
    teacher: AcousticModel, student: AcousticModel, transitions: TransitionModel, aligner: ForcedAligner, batch: Batch
) -> Tensor:
    """Return the divergence of `student` on noisy audio from `teacher` on clean audio with transcripts."""
    texts, clean, noisy = batch
    features, voiced = extract_features(torch.tensor(clean))
    target = teacher(features, voiced)
    observed = student(compute_mfcc(torch.tensor(noisy)), voiced.repeat(AUGMENTATIONS_PER_CLIP, 1), is_live=True)
    observed = observed.unflatten(0, (AUGMENTATIONS_PER_CLIP, CLIPS_PER_STEP))
    teacher_log_probs = teacher.xent_head(target)
    corrections = aligner.compute_corrections(teacher_log_probs, texts)
    target_posteriors = (teacher_log_probs + corrections).log_softmax(-1)
    frame_loss = (target_posteriors.exp() * (target_posteriors - student.xent_head(observed))).sum(-1).mean()
    sequence_loss = transitions.compute_divergence(
        teacher.chain_head(target) + corrections, student.chain_head(observed)
    )
    return sequence_loss + FRAME_WEIGHT * frame_loss


def train_adaptation(model: Path, augmenter: AudioAugmenter, steps: int, output_path: Path) -> None:
    teacher, student = AcousticModel(model), AcousticModel(model)
    student.adaptable_layers.requires_grad_(True)
    transitions, aligner = estimate_transitions(teacher, augmenter), ForcedAligner(model)
    optimizer = torch.optim.AdamW(student.adaptable_layers.parameters())
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, MAX_LEARNING_RATE, steps, pct_start=0.05)
    losses = []
    for step in range(1, steps + 1):
        loss = compute_loss(
            teacher, student, transitions, aligner, augmenter.generate_batch(CLIPS_PER_STEP, AUGMENTATIONS_PER_CLIP)
        )
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
        losses.append(loss.item())
        if step % REPORT_INTERVAL == 0 or step == steps:
            print(f"Step {step} of {steps}: loss {np.mean(losses):.3f}.", flush=True)
            student.save_updates(output_path)
            losses.clear()


def main() -> None:
    default_output = Path(adaptation.__file__).with_name(adaptation.ADAPTATION_FILE)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--model", type=Path, help="the directory of vosk-model-small-en-us-0.15")
    parser.add_argument("--out", type=Path, default=default_output, help="the file to write")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    model = find_model(arguments.model) or sys.exit("Name a speech model with --model.")
    if not recordings.RECORDINGS_DIRECTORY.is_dir():
        sys.exit("Name the directory of recordings in VOICE_LITERATURE_RECORDINGS.")
    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(arguments.seed)
    train_adaptation(model, AudioAugmenter(SpeechSampler(rng), rng), arguments.steps, arguments.out)


if __name__ == "__main__":
    main()
