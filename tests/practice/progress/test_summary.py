from voice_literature.practice.progress.history import DrillDay, GameResult, PracticeProgress
from voice_literature.practice.progress.summary import format_progress_report


def make_drill_days(*spans, kind="recall"):
    return [DrillDay(f"2026-01-{n + 1:02}", kind, 25, 20, 20 * s) for n, s in enumerate(spans)]


def make_game_results(*outcomes, against="casual", taken=5):
    return [GameResult("2026-01-01", against, outcome, 10, taken) for outcome in outcomes]


def test_a_newcomer_is_told_how_to_begin():
    assert format_progress_report(PracticeProgress()).full == "There is no progress yet. Try a drill, or finish a game."


def test_span_and_accuracy_are_the_latest_for_each_kind():
    text = format_progress_report(PracticeProgress(make_drill_days(3, 4, 7) + make_drill_days(5, kind="hand"))).full
    assert "Recall: span seven, 80 percent right." in text
    assert "Your hand: span five, 80 percent right." in text and "Counting" not in text


def test_the_trend_compares_the_latest_days_with_those_before():
    assert "up, from 4.0 to 7.0" in format_progress_report(PracticeProgress(make_drill_days(3, 4, 7))).full
    assert "down, from 7.0 to 4.0" in format_progress_report(PracticeProgress(make_drill_days(7, 4))).full
    assert "steady" in format_progress_report(PracticeProgress(make_drill_days(5, 5))).full
    assert "takes another day" in format_progress_report(PracticeProgress(make_drill_days(5))).full


def test_results_are_given_by_bot_level():
    played = make_game_results("won", "won", "lost") + make_game_results("drawn", against="friends")
    text = format_progress_report(PracticeProgress(games=played)).full
    assert "Against casual bots: two won, one lost." in text
    assert "Against friends: one drawn." in text


def test_the_share_of_known_cards_is_that_of_the_latest_games():
    played = make_game_results(*["won"] * 30, taken=4) + make_game_results(*["won"] * 10, taken=9)
    text = format_progress_report(PracticeProgress(games=played)).full
    assert "took 90 percent" in text and "up from 40 percent" in text
