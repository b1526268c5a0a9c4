"""Plays with synthesized speech through the real speech model."""

from scripts.simulation.scripted_ui import ScriptedInterface
from tests.support.matches import JANE, YOU, make_autoplay_ui, make_match, make_seeded_match, run_game_script
from voice_literature.rules.moves import Asked, Claimed


def test_a_whole_deal_with_its_claims_can_be_played_by_voice_alone(recognize_text):
    """Bots' play changes as they improve, so deals are played until one has a claim dialogue."""
    for seed in range(8):
        match = make_seeded_match(seed)
        ui = run_game_script(match, ui=make_autoplay_ui(match, understand=recognize_text))
        assert match.finished, ui.transcript[-12:]
        events = match.deal.events
        asks = [e for e in events if isinstance(e, Asked) and e.ask.by == 0]
        claims = [e.claim for e in events if isinstance(e, Claimed) and e.claim.by == 0]
        if any(len(set(claim.holders.values())) > 1 for claim in claims):
            break
    assert asks
    assert "Claim it?" in ui.text
    assert "Game over." in ui.text


def test_short_follow_ups_and_resignation_are_recognized(recognize_text):
    match = make_match({YOU: "10S KS 2H", JANE: "9S JS QS AS"})
    lines = ["Jane, nine and jack of spades", "and the queen", "the ace of spades from her"]
    lines += ["claim it", "resign", "yes", "new game"]

    def get_next_input(ui):
        is_confirmation = ui.delivered_texts[-1].startswith(("Did you mean", "Do you want to"))
        return "yes" if is_confirmation else lines.pop(0) if lines else None

    ui = run_game_script(match, ui=ScriptedInterface(player=get_next_input, understand=recognize_text), alone=True)
    assert [type(event) for event in match.deal.events] == [*[Asked] * 4, Claimed], ui.transcript
    assert (match.deal.board.resigned, ui.left_for.kind) == (YOU, "new_game")
