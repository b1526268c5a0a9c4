"""The view models of the `DisplayState` panels that the page can render."""

from functools import lru_cache

from voice_literature.frontends.web.page.table_view import Json, build_card_face
from voice_literature.frontends.web.qr import render_qr_data_uri
from voice_literature.multiplayer.lobby.panels import ActionPanel, ChatPanel, InvitationPanel, RecordPanel
from voice_literature.nlg.announcements import format_score, format_seat_name
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import format_sentence, join_messages
from voice_literature.practice.progress.charts import ProgressChart, ProgressPanel
from voice_literature.practice.review.annotated_deal import ReviewPanel
from voice_literature.rules.moves import get_team
from voice_literature.rules.view import SeatSnapshot

_render_cached_qr = lru_cache(4)(render_qr_data_uri)


def build_panel_view(panel: object) -> Json | None:
    match panel:
        case InvitationPanel(link, code):
            return {"kind": "invitation", "link": link, "code": code, "qr": _render_cached_qr(link)}
        case ActionPanel(options):
            return {"kind": "actions", "labels": [option.label.full for option in options]}
        case ChatPanel(lines, sent_count):
            return {"kind": "chat", "lines": lines, "sentCount": sent_count}
        case RecordPanel(name, content):
            return {"kind": "record", "name": name, "content": content.decode()}
        case ProgressPanel(facts, charts) if charts:
            fact_texts = [fact.full for fact in facts]
            return {"kind": "progress", "facts": fact_texts, "charts": list(map(_build_chart_view, charts))}
        case ReviewPanel():
            return _build_review_view(panel)
        case _:
            return None


def _build_chart_view(chart: ProgressChart) -> Json:
    title = chart.title.to_capitalized().full
    return {
        "title": title,
        "unit": chart.unit.full,
        "description": format_sentence("page.chart.description", title=title).full,
        "figures": format_sentence("page.chart.figures", title=title).full,
        "series": [{"label": series.label.to_capitalized().full, "points": series.points} for series in chart.series],
    }


def _build_review_view(panel: ReviewPanel) -> Json:
    def format_text(key: str, **fields: object) -> str:
        return format_sentence(f"review.panel.{key}", **fields).full

    player, board = panel.seats[0], panel.seats[0].board
    status = join_messages(
        format_sentence("review.panel.score", score=format_score(board.score, player)),
        None if board.finished else format_sentence("review.panel.turn", player=format_seat_name(board.actor, player)),
    )
    rows = [
        {
            "label": format_text("moment", number=number) if number in panel.key_move_numbers else str(number),
            "isMoment": number in panel.key_move_numbers,
            "values": [round(100 * chances.win), round(100 * (chances.win + chances.draw))],
        }
        for number, chances in enumerate(panel.chances)
    ]
    return {
        "kind": "review",
        "caption": panel.caption.full,
        "status": status.full,
        "seats": [_build_review_seat_view(snapshot, player) for snapshot in panel.seats],
        "chart": {
            **{key: format_text(key) for key in ("unit", "description", "figures", "move")},
            "title": format_text("chart"),
            "series": [format_text("win"), format_text("win_or_draw")],
            "rows": rows,
            "position": panel.position,
        },
        "name": panel.file_name,
        "content": panel.record,
    }


def _build_review_seat_view(snapshot: SeatSnapshot, player: SeatSnapshot) -> Json:
    deck, hand = snapshot.rules.deck, snapshot.hand
    groups = ([card for card in cards if card in hand] for cards in deck.half_suits.values())
    return {
        "name": format_seat_name(snapshot.seat, player).to_capitalized().full,
        "isTeammate": get_team(snapshot.seat) == get_team(player.seat),
        "description": (format_cards_by_half_suit(hand, deck) if hand else format_sentence("review.empty")).full,
        "groups": [list(map(build_card_face, cards)) for cards in groups if cards],
    }
