"""The expert's training script."""

from dataclasses import astuple
from random import Random

import numpy as np
import pytest

from scripts.fitting import fit_bots
from scripts.fitting.optimizer import SoapOptimizer, compute_gradients, copy_weights, initialize_network
from scripts.fitting.simulator import DealSimulator
from voice_literature.bots.arena import play_out
from voice_literature.bots.ask_history import AskHistory
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import get_card_indices, iter_card_indices, to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.neural_network import ExpertModel, NeuralNetwork, load_expert_model
from voice_literature.bots.policy import Bot
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.ruleset import STANDARD


def test_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    network = NeuralNetwork(tuple(rng.normal(size=shape) for shape in ((5, 4), (3, 6), (2, 4))))
    inputs, output_gradients = rng.normal(size=(3, 7)), rng.normal(size=(2, 7))
    results = compute_gradients(network, network.compute_activations(inputs), output_gradients)
    for layer, gradient in zip(network.layers, results, strict=True):
        for index in np.ndindex(layer.shape):
            before = np.vdot(network(inputs), output_gradients)
            layer[index] += 1e-6
            assert (np.vdot(network(inputs), output_gradients) - before) / 1e-6 == pytest.approx(
                gradient[index], abs=1e-3
            )


def test_copied_weights_compute_the_same_function_in_a_wider_network():
    rng = np.random.default_rng(0)
    source = NeuralNetwork(tuple(rng.normal(size=shape) for shape in ((5, 4), (3, 6), (1, 4))))
    target, inputs = initialize_network((4, 7, 6, 1), rng), rng.normal(size=(4, 9))
    copy_weights(source, target)
    assert np.allclose(target(inputs), source(inputs[:3]), atol=1e-5)


def test_the_optimizer_fits_a_function_of_correlated_inputs():
    rng = np.random.default_rng(0)
    optimizer = SoapOptimizer(initialize_network((2, 16, 1), rng))
    common, difference = rng.normal(size=(2, 200)).astype(np.float32)
    inputs = np.array([common, common + 0.1 * difference])
    for _ in range(300):
        activations = optimizer.network.compute_activations(inputs)
        optimizer.update_weights(activations, (activations[-1] - difference) / 200, 0.02)
    assert np.mean((optimizer.network(inputs) - difference) ** 2) < 0.05


@pytest.mark.parametrize("seat_count", [4, 6, 8])
def test_the_simulator_agrees_with_the_rules_and_deduces_nothing_false(seat_count):
    simulator, rng, deck = DealSimulator(seat_count, 8, 1, np.random.default_rng(seat_count)), Random(0), STANDARD.deck
    simulator.deal_cards(simulator.games)
    hands = [[deck.cards[index] for index in iter_card_indices(hand)] for hand in simulator.hands[:, 0].tolist()]
    deal = Deal(STANDARD, hands, int(simulator.turn[0]))
    while len(deal.events) < 80 and (asks := legal_asks(deal.board.turn, deal.board, deal.hands[deal.board.turn])):
        ask = rng.choice(asks)
        (is_hit,) = simulator.play_asks(np.array([ask.of]), np.array([get_card_indices(deck)[ask.card]]))
        assert (is_hit, simulator.turn[0]) == (deal.play(ask).hit, deal.board.turn)
        constraints = PublicConstraints(STANDARD, seat_count, deal.events)
        assert simulator.constraints.seat_sets.ravel().tolist() == constraints.get_seat_sets()
        assert simulator.idle_misses[0] == constraints.idle_misses
    assert simulator.hands[:, 0].tolist() == [to_card_set(deck, hand) for hand in deal.hands]
    history = AskHistory.from_view(deal.view(0))
    assert history.counts[-1].any() and np.array_equal(history.counts[-1], simulator.history.counts[0])
    assert np.array_equal(history.skipped_cards[..., -1], simulator.history.skipped_cards[..., 0])
    own, beliefs = simulator.build_positions(simulator.games, np.array([0]))[0].own, CardBeliefs.from_view(deal.view(0))
    candidates = (own.held + own.possible).reshape(seat_count, -1)
    assert all(candidates[beliefs.get_possible_holders(card), index].all() for index, card in enumerate(deck.cards))


def test_averaging_gives_every_replica_the_mean_weights():
    trainers = [fit_bots.ExpertTrainer((0, index), game_count=1) for index in range(2)]
    expected = np.mean([trainer.model.ask_network.layers[0] for trainer in trainers], 0)
    assert not np.array_equal(trainers[0].model.ask_network.layers[0], expected)
    fit_bots.average_weights(trainers)
    assert all(np.array_equal(trainer.model.ask_network.layers[0], expected) for trainer in trainers)


def test_the_fitting_script_makes_weights_like_those_shipped_and_the_same_for_a_seed(tmp_path):
    models = []
    for path in (tmp_path / "one.npz", tmp_path / "two.npz"):
        trainer = fit_bots.ExpertTrainer(seed=3, game_count=24)
        trainer.run_round(fit_bots.ROUND_COUNT)
        trainer.run_lookahead_round(0, fit_bots.LOOKAHEAD_ROUND_COUNT)
        trainer.model.save_weights(path)
        models.append(ExpertModel.from_file(path))
    layers = [[layer for (network,) in astuple(model) for layer in network] for model in (*models, load_expert_model())]
    for one, two, shipped in zip(*layers, strict=True):
        assert one.any() and np.array_equal(one, two) and one.shape == shipped.shape
    deal = Deal.shuffled(STANDARD, 6, Random(0))
    play_out(deal, [Bot(model=models[0])] * 6, 0)
    assert deal.finished
