"""Train the expert's networks from random weights, by play against itself and a league of simpler bots.

    python -m scripts.fitting.fit_bots [--rounds N] [--lookahead-rounds N] [--seed N] [--out FILE]
        [--checkpoint FILE [--seconds N]]

Each of `REPLICA_COUNT` processes trains on its own games, and their weights are averaged every few rounds. The
defaults give weights like those shipped.
"""

import argparse
import math
import os
import pickle
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import batched
from pathlib import Path
from statistics import fmean

# The matrices are small, so more threads only add contention.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from scripts.fitting import updates
from scripts.fitting.optimizer import SoapOptimizer, copy_weights, initialize_network
from scripts.fitting.self_play import GamePool, RolloutStep
from voice_literature.bots.neural_network import WEIGHTS_PATH, ExpertModel

ROUND_COUNT = 360
ANNEALING_ROUNDS = 160
"""The learning rate falls to zero over this many final rounds."""
DECAY_ROUNDS = 400
"""The learning rate and the entropy weight have halved after this many rounds."""
REPLICA_COUNT = 2
ROUNDS_PER_AVERAGING = 2
GAME_COUNT = 384
"""The number of concurrent games in a pool."""
MAIN_TABLE = (6, 8)
"""The numbers of seats and of half-suits."""
OTHER_TABLES = ((8, 8), (6, 9), (4, 8), (8, 8), (12, 8))
OTHER_TABLE_INTERVAL = 9
"""One round in this many is played at one of `OTHER_TABLES`."""
STEPS_PER_ROUND = 24
STEPS_PER_BATCH = 4
LEARNING_RATE = 3.5e-3
ENTROPY_WEIGHT = 0.011
LOOKAHEAD_ROUND_COUNT = 150
"""The rounds after `ROUND_COUNT`, which train the lookahead network while the value and ask networks stay fixed."""
LOOKAHEAD_LEARNING_RATE = 1e-3
LOOKAHEAD_ANNEALING_SHARE = 0.55
"""The learning rate falls to zero over this final fraction of those rounds."""
LOOKAHEAD_TEMPERATURES = (3.5, 2.8)
"""At the first and the last of those rounds."""
LOOKAHEAD_LAYER_SIZES = (82, 72, 32, 1)
LAYER_SIZES = {
    "belief": (44, 40, 24, 9),
    "value": (74, 48, 24, 1),
    "ask": (103, 96, 48, 3),
    "critic": (87, 96, 32, 1),
}


class ExpertTrainer:
    def __init__(self, seed: int | tuple[int, int], game_count: int = GAME_COUNT) -> None:
        self._rng = np.random.default_rng(seed)
        self._belief, self._value, self._ask, self._critic = (
            SoapOptimizer(initialize_network(sizes, self._rng)) for sizes in LAYER_SIZES.values()
        )
        self._lookahead = SoapOptimizer(initialize_network(LOOKAHEAD_LAYER_SIZES, np.random.default_rng(0)))
        self.model = ExpertModel(self._belief.network, self._value.network, self._ask.network, self._lookahead.network)
        self.networks = [item.network for item in (self._belief, self._value, self._ask, self._critic, self._lookahead)]
        self.pools = {table: GamePool(*table, game_count, self._rng) for table in (MAIN_TABLE, *OTHER_TABLES)}
        self.completed_rounds = 0

    def run_round(self, round_count: int) -> str:
        """Train all but the lookahead network on rollouts at one table. Return a summary of the losses."""
        pool = self._start_round()
        decay = DECAY_ROUNDS / (DECAY_ROUNDS + self.completed_rounds)
        annealing = min((round_count + 1 - self.completed_rounds) / ANNEALING_ROUNDS, 1)
        learning_rate, entropy_weight = LEARNING_RATE * decay * annealing, ENTROPY_WEIGHT * decay * max(annealing, 0.4)

        steps, observations = [], {}
        for index in range(STEPS_PER_ROUND + 1):
            if index % STEPS_PER_BATCH == 0 and index < STEPS_PER_ROUND:
                observations[index] = pool.observe_self_play(self.model)
            steps.append(pool.run_step(self.model, self._critic.network, temperature=1))
            self._train_beliefs(steps, learning_rate)
        long_returns, short_returns, advantages = updates.compute_targets(steps)

        losses = []
        for batch, (observed_step, observation) in zip(self._draw_batches(), observations.items(), strict=True):
            features, half_suits, games, teams = observation
            value_samples = [updates.build_value_samples(steps[index], short_returns[index]) for index in batch[:3]]
            value_samples.append((features, long_returns[observed_step][half_suits, games] * (1 - 2 * teams)))
            critic_samples = [updates.build_critic_samples(steps[index], long_returns[index]) for index in batch[:3]]
            ask_samples = [(steps[index].samples, advantages[index]) for index in batch]
            losses.append(
                (
                    updates.train_regression(self._value, value_samples, learning_rate),
                    updates.train_regression(self._critic, critic_samples, learning_rate),
                    updates.train_ask_network(self._ask, ask_samples, learning_rate, entropy_weight),
                )
            )
        return "value error {:.3f}, critic error {:.3f}, entropy {:.2f}".format(*np.mean(losses, 0))

    def run_lookahead_round(self, round_index: int, round_count: int) -> str:
        """Train the lookahead network, and adapt the beliefs and the critic to its play. Return a summary."""
        if round_index == 0:
            copy_weights(self._value.network, self._lookahead.network)
        pool, progress = self._start_round(), round_index / round_count
        learning_rate = LOOKAHEAD_LEARNING_RATE * min((1 - progress) / LOOKAHEAD_ANNEALING_SHARE, 1)
        temperature = float(np.interp(progress, (0, 1), LOOKAHEAD_TEMPERATURES))

        steps = []
        for _ in range(STEPS_PER_ROUND + 1):
            steps.append(pool.run_step(self.model, self._critic.network, temperature, looks_ahead=True))
            self._train_beliefs(steps, learning_rate)
        long_returns, _, advantages = updates.compute_targets(steps)

        losses = []
        for batch in self._draw_batches():
            critic_samples = [updates.build_critic_samples(steps[index], long_returns[index]) for index in batch[:3]]
            samples = [(item, advantages[index]) for index in batch if (item := steps[index].lookahead_samples)]
            losses.append(
                (
                    updates.train_regression(self._critic, critic_samples, learning_rate),
                    updates.train_lookahead_network(self._lookahead, samples, learning_rate),
                )
            )
        return "critic error {:.3f}, lookahead slope {:.2f}".format(*np.mean(losses, 0))

    def _start_round(self) -> GamePool:
        self.completed_rounds += 1
        cycle, phase = divmod(self.completed_rounds, OTHER_TABLE_INTERVAL)
        return self.pools[MAIN_TABLE if phase else OTHER_TABLES[cycle % len(OTHER_TABLES)]]

    def _train_beliefs(self, steps: Sequence[RolloutStep], learning_rate: float) -> None:
        """Train on the latest of `steps`, once in every `STEPS_PER_BATCH`."""
        if len(steps) % STEPS_PER_BATCH == 2:
            updates.train_belief_network(self._belief, steps[-1], learning_rate)

    def _draw_batches(self) -> Iterator[tuple[int, ...]]:
        return batched(self._rng.permutation(STEPS_PER_ROUND).tolist(), STEPS_PER_BATCH, strict=True)


def run_rounds(trainer: ExpertTrainer, round_count: int, lookahead_round_count: int) -> tuple[ExpertTrainer, str]:
    """Return `trainer` after the rounds between two averagings, and its latest losses."""
    losses = [
        trainer.run_round(round_count)
        if trainer.completed_rounds < round_count
        else trainer.run_lookahead_round(trainer.completed_rounds - round_count, lookahead_round_count)
        for _ in range(ROUNDS_PER_AVERAGING)
    ]
    return trainer, losses[-1]


def average_weights(trainers: Sequence[ExpertTrainer]) -> None:
    for networks in zip(*(trainer.networks for trainer in trainers), strict=True):
        for layers in zip(*(network.layers for network in networks), strict=True):
            mean = np.mean(layers, 0)
            for layer in layers:
                layer[:] = mean


def create_replicas(seed: int, game_count: int = GAME_COUNT) -> list[ExpertTrainer]:
    """Return trainers with different games and, once averaged, the same initial weights."""
    trainers = [ExpertTrainer((seed, index), game_count) for index in range(REPLICA_COUNT)]
    average_weights(trainers)
    return trainers


def summarize_margins(pools: Iterable[GamePool]) -> str:
    """Format and reset the mean margins of the learner, which is sampling its asks."""
    margins: dict[str, list[float]] = defaultdict(list)
    for pool in pools:
        while pool.margins:
            kind, values = pool.margins.popitem()
            margins[kind] += values
    return ", ".join(f"{kind} {fmean(values):+.2f} ({len(values)})" for kind, values in sorted(margins.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the expert's networks from random weights.")
    parser.add_argument("--rounds", type=int, default=ROUND_COUNT)
    parser.add_argument("--lookahead-rounds", type=int, default=LOOKAHEAD_ROUND_COUNT)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=WEIGHTS_PATH)
    parser.add_argument("--checkpoint", type=Path, help="a pickle of this script's state, resumed if it exists")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this much wall-clock time")
    arguments = parser.parse_args()
    checkpoint: Path | None = arguments.checkpoint
    trainers = (
        pickle.loads(checkpoint.read_bytes()) if checkpoint and checkpoint.exists() else create_replicas(arguments.seed)
    )
    run = partial(run_rounds, round_count=arguments.rounds, lookahead_round_count=arguments.lookahead_rounds)
    total_round_count = arguments.rounds + arguments.lookahead_rounds
    deadline = time.monotonic() + arguments.seconds
    with ProcessPoolExecutor(REPLICA_COUNT) as executor:
        while trainers[0].completed_rounds < total_round_count and time.monotonic() < deadline:
            trainers, losses = zip(*executor.map(run, trainers), strict=True)
            average_weights(trainers)
            if trainers[0].completed_rounds % 40 == 0:
                margins = summarize_margins(trainer.pools[MAIN_TABLE] for trainer in trainers)
                print(f"Round {trainers[0].completed_rounds}, {losses[0]}: {margins}", flush=True)
    trainers[0].model.save_weights(arguments.out)
    if checkpoint:
        checkpoint.write_bytes(pickle.dumps(trainers))
    print(f"Completed {trainers[0].completed_rounds} of {total_round_count} rounds.")


if __name__ == "__main__":
    main()
