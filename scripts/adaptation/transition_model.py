"""A bigram model of acoustic states, for a sequence-level loss.

The scores that Vosk decodes are not probabilities, and are meaningful only along complete paths.
"""

import torch
from torch import Tensor

LEAK_PROBABILITY = 0.01
"""The probability of a transition that was never observed."""
_EPSILON = 1e-9


class TransitionModel:
    def __init__(self, paths: Tensor, state_count: int) -> None:
        """`paths` has the most probable state of each frame, one row per clip."""
        pairs = torch.stack((paths[:, :-1].flatten(), paths[:, 1:].flatten()))
        counts = torch.bincount(pairs[0], minlength=state_count) + 1
        steps = torch.sparse_coo_tensor(pairs, 1 / counts[pairs[0]], (state_count, state_count), check_invariants=True)
        self._backward_matrix, self._forward_matrix = (
            matrix.coalesce().to_sparse_csr() for matrix in (steps, steps.t())
        )
        self._leak_prior = LEAK_PROBABILITY * counts[:, None] / counts.sum()

    def compute_divergence(self, target: Tensor, observed: Tensor) -> Tensor:
        """Return the divergence between two sets of scores. `observed` has an extra leading axis.

        The gradient is sequence-level. The value, which is only reported, is frame-level.
        """
        target_posteriors = self._compute_posteriors(target)
        observed_posteriors = self._compute_posteriors(observed.flatten(0, 1)).reshape(observed.shape)
        gradient_term = ((observed_posteriors - target_posteriors) * (observed - observed.detach())).sum(-1).mean()
        return (
            gradient_term
            + (target_posteriors * ((target_posteriors + _EPSILON) / (observed_posteriors + _EPSILON)).log())
            .sum(-1)
            .mean()
        )

    @torch.no_grad()
    def _compute_posteriors(self, scores: Tensor) -> Tensor:
        """Return state posteriors by forward-backward. Input and output are (batch, time, state)."""
        likelihoods = scores.softmax(-1).permute(1, 2, 0).contiguous()
        posteriors = torch.empty_like(likelihoods)
        alpha, beta = torch.zeros_like(likelihoods[0]), torch.ones_like(likelihoods[0])
        for frame_index, likelihood in enumerate(likelihoods):
            posteriors[frame_index] = alpha = _normalize_columns(
                (self._forward_matrix @ alpha + self._leak_prior) * likelihood
            )
        for frame_index in reversed(range(len(likelihoods))):
            posteriors[frame_index] = _normalize_columns(posteriors[frame_index] * beta)
            beta = _normalize_columns(beta * likelihoods[frame_index])
            beta = self._backward_matrix @ beta + self._leak_prior.T @ beta
        return posteriors.permute(2, 0, 1)


def _normalize_columns(columns: Tensor) -> Tensor:
    return columns / columns.sum(0)
