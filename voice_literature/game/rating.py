"""The player's Elo rating against the bots."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from statistics import fmean

from voice_literature.bots.levels import Level
from voice_literature.game.lineup import get_bot_level
from voice_literature.nlg.messages import Message, format_sentence, join_messages, select_plural_key
from voice_literature.nlg.names import format_number
from voice_literature.rules.match import Match
from voice_literature.rules.moves import get_team

LEVEL_RATINGS: Mapping[Level, int] = {Level.BEGINNER: 800, Level.CASUAL: 1000, Level.STRONG: 1200, Level.EXPERT: 1400}
INITIAL_RATING = LEVEL_RATINGS[Level.BEGINNER]
MIN_RATING = 100
K_FACTOR = 40
TEAMMATES_WEIGHT = 0.5
"""The reduction of the opposing rating per point by which the teammates exceed strong."""
PROMOTION_WINS, PROMOTION_WINDOW = 3, 4
MAX_RECENT_GAMES = 50


@dataclass(frozen=True, slots=True)
class RatedGame:
    id: str
    opponents: Level
    """The level nearest to their mean."""
    outcome: float
    """1 for a win, a half for a draw, 0 for a loss."""


@dataclass(frozen=True, slots=True)
class Rating:
    points: int = INITIAL_RATING
    games: int = 0
    recent: tuple[RatedGame, ...] = ()
    """The oldest first."""

    def apply_result(self, match: Match, game_id: str) -> Rating:
        """Return the rating after the finished `match`, for seat 0. Idempotent per `game_id`."""
        if any(game.id == game_id for game in self.recent):
            return self
        opponents, teammates = (_compute_team_rating(match, team) for team in (1, 0))
        opposing_rating = opponents - TEAMMATES_WEIGHT * (teammates - LEVEL_RATINGS[Level.STRONG])
        outcome = 0.5 if match.winner is None else float(match.winner == get_team(0))
        level = min(Level, key=lambda level: abs(LEVEL_RATINGS[level] - opponents))
        return self._add_game(RatedGame(game_id, level, outcome), opposing_rating)

    def merge(self, other: Rating, own_ids: Set[str], other_ids: Set[str]) -> Rating:
        """Return the rating with more games, advanced by the recent games that only the other has.

        `own_ids` and `other_ids` identify each side's earlier games. An added game counts as played with strong
        teammates, since `RatedGame` does not record them.
        """
        merged, known_ids, added = (other, other_ids, self) if other.games > self.games else (self, own_ids, other)
        known_ids = known_ids | {game.id for game in merged.recent}
        for game in added.recent:
            if game.id not in known_ids:
                merged = merged._add_game(game, LEVEL_RATINGS[game.opponents])
        return merged

    def _add_game(self, game: RatedGame, opposing_rating: float) -> Rating:
        expected = 1 / (1 + 10 ** ((opposing_rating - self.points) / 400))
        points = max(MIN_RATING, self.points + round(K_FACTOR * (game.outcome - expected)))
        return Rating(points, self.games + 1, (*self.recent, game)[-MAX_RECENT_GAMES:])

    @property
    def suggested_level(self) -> Level | None:
        """The level above the last game's, once the player has enough wins at that one."""
        if not self.recent or self.recent[-1].outcome < 1:
            return None
        level = self.recent[-1].opponents
        latest = [game.outcome for game in self.recent if game.opponents is level][-PROMOTION_WINDOW:]
        above = (other for other in Level if LEVEL_RATINGS[other] > LEVEL_RATINGS[level])
        return next(above, None) if latest.count(1) >= PROMOTION_WINS else None


def format_rating(rating: Rating) -> Message:
    if not rating.games:
        return format_sentence("rating.none")
    key = select_plural_key("rating.now", rating.games)
    message = format_sentence(key, points=rating.points, games=format_number(rating.games))
    return join_messages(message, _format_level_suggestion(rating))


def format_rating_change(before: Rating, after: Rating) -> Message:
    gain = after.points - before.points
    key = "first" if not before.games else "up" if gain > 0 else "down" if gain < 0 else "same"
    message = format_sentence(f"rating.change.{key}", points=after.points, by=format_number(abs(gain)))
    return join_messages(message, _format_level_suggestion(after))


def _format_level_suggestion(rating: Rating) -> Message | None:
    level = rating.suggested_level
    return format_sentence("rating.move_up", level=level) if level else None


def _compute_team_rating(match: Match, team: int) -> float:
    bots = (seat for seat in range(1, len(match.names)) if get_team(seat) == team)
    return fmean(LEVEL_RATINGS[get_bot_level(match, seat)] for seat in bots)
