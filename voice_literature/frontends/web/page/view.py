"""The page's state other than its messages, synchronized by sending the parts that change."""

import asyncio
import tomllib
from collections.abc import Callable
from functools import cache

from voice_literature.dialogue.display import ClaimProgress, DisplayOption, DisplayState
from voice_literature.frontends.web.page.buttons import build_buttons_view, find_roster, list_button_kinds
from voice_literature.frontends.web.page.panel_views import build_panel_view
from voice_literature.frontends.web.page.table_view import Json, build_hand_view, build_lobby_view, build_table_view
from voice_literature.frontends.web.page.transcript import PageConnection, PageTranscript
from voice_literature.multiplayer.lobby.panels import InvitationPanel, NameForm
from voice_literature.nlg.messages import MessageStyle, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context
from voice_literature.resources import LOCALE, get_catalog_directory

PRIMARY_KINDS = (IntentKind.CONTINUE, IntentKind.NEW_GAME, IntentKind.REMATCH, IntentKind.START)
"""An option of one of these kinds is the main choice if it is listed first."""
SECONDARY_KINDS = (
    IntentKind.CANCEL,
    IntentKind.START_OVER,
    IntentKind.SKIP,
    IntentKind.MENU,
    IntentKind.DELETE_GAME,
    IntentKind.QUIT,
)
"""The kinds of option that dismiss a prompt instead of answering it."""


class PageView:
    def __init__(self, connection: PageConnection, build_audio_view: Callable[[], Json]) -> None:
        self.display = DisplayState()
        self.context = Context()
        self.is_announcing_question = False
        """A new question is being announced in Classic, so the previous one must not be displayed."""
        self.transcript = PageTranscript(connection, self.send_changes)
        self._connection = connection
        self._build_audio_view = build_audio_view
        self._replaced_labels: dict[str, str] = {}
        self._sent_parts: Json = {}
        self._option_list_id = 0
        self._option_display = DisplayState()
        self._is_send_scheduled = False

    @property
    def buttons(self) -> tuple[IntentKind, ...]:
        return list_button_kinds(self.display, self.context)

    @property
    def has_name_form(self) -> bool:
        return NameForm() in self.display.panels

    def get_option(self, option_list_id: int, index: int) -> DisplayOption | None:
        """Return None if `option_list_id` is stale or `index` is out of range."""
        options = self._option_display.options
        return options[index] if option_list_id == self._option_list_id and index in range(len(options)) else None

    def send_initial_state(self) -> None:
        self._send_catalog()
        self._sent_parts = {}
        self.send_changes()
        self.transcript.send_initial_state()

    def replace_label(self, key: str, text: str) -> None:
        self._replaced_labels[key] = text
        self._send_catalog()

    def _send_catalog(self) -> None:
        catalog = _load_page_labels()
        self._connection.send({"type": "catalog", **catalog, "labels": catalog["labels"] | self._replaced_labels})

    def schedule_update(self) -> None:
        """Coalesce the changes of one event loop iteration into one message."""
        if not self._is_send_scheduled:
            self._is_send_scheduled = True
            asyncio.get_running_loop().call_soon(self.send_changes)

    def send_changes(self) -> None:
        self._is_send_scheduled = False
        if not self._connection.is_attached:
            return
        parts = self._build_parts()
        changed = {
            name: part for name, part in parts.items() if name not in self._sent_parts or self._sent_parts[name] != part
        }
        self._sent_parts = parts
        if changed:
            self._connection.send({"type": "view", "view": changed})

    def _build_parts(self) -> Json:
        display, snapshot = self.display, self.display.snapshot
        roster = find_roster(display)
        with_question = not self.is_announcing_question
        hand = build_hand_view(snapshot) if snapshot and not snapshot.board.finished else None
        claim = _build_claim_view(display.claim, hand)
        return {
            "title": _format_title(display),
            "table": build_table_view(snapshot, roster, with_question=with_question) if snapshot else None,
            "hand": hand,
            "claim": claim,
            "lobby": build_lobby_view(roster) if roster and not snapshot else None,
            "hasNameForm": self.has_name_form,
            "choices": self._build_choices_view(has_claim_form=claim is not None),
            "buttons": build_buttons_view(display, self.context),
            "panels": self._build_panel_views(),
            "audio": self._build_audio_view(),
        }

    def _build_choices_view(self, *, has_claim_form: bool) -> Json | None:
        """With `has_claim_form`, omit options that only name a card's holder, as the form does."""
        display, last = self.display, self.transcript.last_entry
        if (display.prompt, display.options) != (self._option_display.prompt, self._option_display.options):
            self._option_list_id += 1
        self._option_display = DisplayState(prompt=display.prompt, options=display.options)
        if not (display.prompt or display.options):
            return None
        names_holders = all(option.intent.kind == IntentKind.PLACE for option in display.options)
        options = () if has_claim_form and names_holders else display.options
        kinds = [option.action_kind or option.intent.kind for option in options]
        prompt = display.prompt.get_text(MessageStyle.FULL) if display.prompt else ""
        return {
            "optionListId": self._option_list_id,
            "prompt": None if not prompt or (last and prompt in last.message.full) else prompt,
            "options": [option.label.to_capitalized().full for option in options],
            "emphases": _list_emphases(kinds),
            "kinds": kinds,
            "expectsText": "naming" in self.context.topics or not display.options,
        }

    def _build_panel_views(self) -> list[Json]:
        panels = self.display.panels
        views = [view for panel in panels if (view := build_panel_view(panel))]
        # An invitation panel already shows the link and the code, a host's only printed lines.
        if self.transcript.printed_lines and not any(isinstance(panel, InvitationPanel) for panel in panels):
            views.append({"kind": "printed", "lines": self.transcript.printed_lines})
        return views


def _list_emphases(kinds: list[IntentKind]) -> list[str]:
    """Return "primary", "normal" or "secondary" for each option. Alternative answers are equal."""
    emphases = ["secondary" if kind in SECONDARY_KINDS else "normal" for kind in kinds]
    if IntentKind.GO_ON in kinds:
        emphases[kinds.index(IntentKind.GO_ON)] = "primary"
    elif emphases[:1] == ["normal"] and (kinds[0] in PRIMARY_KINDS or emphases.count("normal") == 1):
        emphases[0] = "primary"
    return emphases


def _build_claim_view(progress: ClaimProgress | None, hand: Json | None) -> Json | None:
    """Return the claim form's state, or None if `hand` has no form for the half-suit."""
    if not (progress and hand and any(claim["id"] == progress.half_suit for claim in hand["claims"])):
        return None
    holders = {card.code: seat for card, seat in progress.holders.items()}
    return {"halfSuitId": progress.half_suit, "holders": holders, "isComplete": progress.is_complete}


def _format_title(display: DisplayState) -> str | None:
    """During a game, replace the title of the menu item that started it."""
    title = display.title
    items = (IntentKind.NEW_GAME, IntentKind.CONTINUE, IntentKind.SAVED_GAMES)
    if display.snapshot and title in (None, *(format_sentence(f"menu.item.{kind}") for kind in items)):
        title = format_sentence("page.at_table")
    return title.full if title else None


@cache
def _load_page_labels() -> Json:
    file = get_catalog_directory() / "page.toml"
    catalog = tomllib.loads(file.read_text(encoding="utf-8"))
    return {"locale": LOCALE, "name": catalog["title"], "labels": catalog["label"], "keys": catalog["key"]}
