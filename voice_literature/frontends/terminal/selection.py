"""Arrow-key selection among a prompt's options or, without a prompt, the cards in hand."""

from dataclasses import dataclass

from voice_literature.dialogue.display import DisplayState
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.legality import check_asker, check_claimer, list_askable_cards
from voice_literature.rules.view import SeatSnapshot

NAVIGATION_KEYS = ("up", "down", "left", "right", "home", "end")


@dataclass(frozen=True, slots=True)
class SelectableItem:
    label: Message
    intent: Intent | None = None
    """Intent that Enter submits."""
    is_row: bool = True
    """True for targets of Up and Down, False for targets of Left and Right."""
    half_suit: HalfSuit | None = None
    """Set on the rows of the hand."""


class SelectionCursor:
    def __init__(self) -> None:
        self.is_active = False
        """The last output was the selected item, so Enter submits it."""
        self.in_hand = False
        self._display = DisplayState()
        self._items: list[SelectableItem] = []
        self._index: int | None = None
        self._half_suit: HalfSuit | None = None

    @property
    def selected_item(self) -> SelectableItem | None:
        return self._items[self._index] if self.is_active and self._index is not None else None

    @property
    def has_options(self) -> bool:
        return bool(self._items) and not self.in_hand

    def update_display(self, display: DisplayState) -> None:
        """Rebuild the items. In the hand, keep the selection, or else its half-suit, for the next ask."""
        snapshot = None if display.prompt else display.snapshot
        hand = _build_hand_items(snapshot) if snapshot and not snapshot.board.finished else []
        items = hand + [SelectableItem(option.label, option.intent) for option in display.options]
        if (items, display.prompt) != (self._items, self._display.prompt):
            labels = [item.label for item in items]
            selected_label = self._items[self._index].label if self._index is not None else None
            self._index = labels.index(selected_label) if hand and selected_label in labels else None
            self.is_active = False
        self._items, self._display, self.in_hand = items, display, bool(hand)

    def move_selection(self, arrow: str) -> Message | None:
        """Move in direction `arrow`, wrapping around. Return the new label, or None without items."""
        indices = [index for index, item in enumerate(self._items) if item.is_row]
        if arrow in ("left", "right"):
            indices = [index for index, item in enumerate(self._items) if not item.is_row] or indices
        if self._index is None and arrow in ("down", "right") and (row := self._find_last_row()):
            self._index = row - 1 if arrow == "down" else row
        if arrow in ("home", "end"):
            self._index = None
        if arrow == "up" and self._index is not None:
            self._index = max(index for index in indices if index <= self._index)
        return self._select_next(indices, backwards=arrow in ("up", "left", "end"))

    def find_options_by_prefix(self, letter: str) -> list[int]:
        """List the indices of the options whose label starts with `letter`."""
        labels = enumerate(item.label.full.casefold() for item in self._items)
        return [index for index, label in labels if self.has_options and label.startswith(letter)]

    def select_by_letter(self, letter: str) -> Message | None:
        return self._select_next(self.find_options_by_prefix(letter))

    def has_option(self, intent: Intent) -> bool:
        return self.has_options and any(item.intent == intent for item in self._items)

    def select_first_action(self) -> Message | None:
        """Select the next item with an intent in the current half-suit, if any."""
        for index in range((self._index or 0) + 1, len(self._items)):
            if self._items[index].is_row:
                break
            if self._items[index].intent:
                return self._select_next([index])
        return None

    def _find_last_row(self) -> int | None:
        """Return the row index of the last selected half-suit, or None."""
        rows = (index for index, item in enumerate(self._items) if item.half_suit == self._half_suit)
        return next(rows, None) if self._half_suit else None

    def _select_next(self, indices: list[int], *, backwards: bool = False) -> Message | None:
        if not indices:
            return None
        current_index, indices = self._index, indices[::-1] if backwards else indices
        candidates = (
            index
            for index in indices
            if current_index is None or (index < current_index if backwards else index > current_index)
        )
        self._index, self.is_active = next(candidates, indices[0]), True
        if self.in_hand:
            rows = (item for item in self._items[self._index :: -1] if item.is_row)
            self._half_suit = next(rows).half_suit
        return self._items[self._index].label.to_capitalized()


def _build_hand_items(snapshot: SeatSnapshot) -> list[SelectableItem]:
    """List a row per held half-suit, followed by its cards and its currently legal asks and claim."""
    board, deck = snapshot.board, snapshot.rules.deck
    askable = () if check_asker(snapshot.seat, board) else list_askable_cards(board, snapshot.hand)
    can_claim = not check_claimer(snapshot.seat, board)
    items: list[SelectableItem] = []
    for half_suit, cards in deck.half_suits.items():
        if not (held_cards := [card for card in cards if card in snapshot.hand]):
            continue
        items.append(SelectableItem(format_cards_by_half_suit(held_cards, deck), half_suit=half_suit))
        items += [
            SelectableItem(format_sentence("console.card", card=format_card(c)), is_row=False) for c in held_cards
        ]
        for card in filter(askable.__contains__, cards):
            label = format_sentence("console.ask", card=format_card(card))
            items.append(SelectableItem(label, Intent(IntentKind.ASK, card=card), is_row=False))
        if can_claim:
            label = format_sentence("console.claim", half_suit=format_half_suit(half_suit))
            items.append(SelectableItem(label, Intent(IntentKind.CLAIM, half_suit=half_suit), is_row=False))
    if not items:
        items.append(SelectableItem(format_sentence("console.no_cards")))
    if can_claim:
        items.append(SelectableItem(format_sentence("console.claim_any"), Intent(IntentKind.CLAIM)))
    return items
