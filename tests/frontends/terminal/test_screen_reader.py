import shutil
import subprocess
import sys
import time
import uuid
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.speech_dispatcher import SpeechDispatcherServer, require_programs, wait_until
from voice_literature.frontends.terminal import screen_reader as reader_module
from voice_literature.frontends.terminal.screen_reader import READER_VARIABLE, ScreenReaderClient, detect_screen_reader
from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.settings.schema import Settings

ASK = Message("Jane asks Victor for the two of clubs: no.", "Jane, Victor, two clubs: no.", "J V 2")
with_dispatcher = require_programs("speech-dispatcher")


@pytest.fixture(autouse=True)
def no_reader_is_running(monkeypatch):
    monkeypatch.setenv(READER_VARIABLE, "none")


@pytest.fixture
def dispatcher(monkeypatch, request):
    with SpeechDispatcherServer(getattr(request, "param", 0)) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@require_programs("sleep")
def test_a_reader_is_found_by_its_process_while_it_runs(tmp_path, monkeypatch):
    monkeypatch.delenv(READER_VARIABLE)
    # A unique process name, so that concurrent tests do not detect it as a real screen reader.
    name = f"r{uuid.uuid4().hex[:8]}"
    program = shutil.copy(shutil.which("sh"), tmp_path / f"{name.upper()}.exe")
    assert detect_screen_reader({name: "NVDA"}) is None
    with subprocess.Popen([program], stdin=subprocess.PIPE):
        assert detect_screen_reader({name: "NVDA"}) == "NVDA"
    assert detect_screen_reader({name: "NVDA"}) is None


@pytest.mark.parametrize(("named", "match"), [("nvda", "NVDA"), ("None", None), ("Dolphin", "Dolphin")])
def test_the_player_can_name_their_reader(monkeypatch, named, match):
    monkeypatch.setenv(READER_VARIABLE, named)
    assert detect_screen_reader() == match


@with_dispatcher
def test_a_bare_speech_dispatcher_is_no_running_reader(dispatcher, monkeypatch):
    monkeypatch.delenv(READER_VARIABLE)
    assert detect_screen_reader() != "Speech Dispatcher"


@with_dispatcher
@pytest.mark.parametrize("dispatcher", [0.05], indirect=True)
def test_messages_are_spoken_whole_once_and_in_order(dispatcher):
    texts = ["Your turn.", "Zoë's <b>nine</b> & ten.", "Go again."]
    reader = ScreenReaderClient()
    assert all(reader.speak_message(Message.from_text(text), Settings()) for text in texts)
    wait_until(lambda: dispatcher.count_finished_messages() == 3)
    assert dispatcher.get_started_messages() == texts


@with_dispatcher
@pytest.mark.parametrize("dispatcher", [20], indirect=True)
def test_stopping_drops_the_whole_of_a_long_readout(dispatcher):
    reader = ScreenReaderClient()
    for number in range(1, 7):
        reader.speak_message(Message.from_text(f"Line {number}."), Settings())
    wait_until(dispatcher.get_started_messages)
    reader.stop()
    # On a busy machine, one queued line may start after the first stop request.
    time.sleep(0.5)
    reader.stop()
    reader.speak_message(Message.from_text("Next."), Settings())
    wait_until(lambda: "Next." in dispatcher.get_started_messages(), seconds=15)
    reader.stop()
    assert "Line 3." not in dispatcher.get_started_messages()


@with_dispatcher
def test_the_move_log_is_never_handed_to_a_reader(dispatcher):
    reader = ScreenReaderClient()
    assert not reader.speak_message(replace(ASK, print_only=True), Settings())
    assert reader.speak_message(Message.from_text("after"), Settings())
    assert wait_until(dispatcher.get_started_messages) == ["after"]


@with_dispatcher
def test_messages_are_printed_while_the_reader_is_down_and_spoken_once_it_is_back(dispatcher, monkeypatch):
    monkeypatch.setattr(reader_module, "RETRY_SECONDS", 0.05)
    reader = ScreenReaderClient()
    assert reader.connect_backend() == "Speech Dispatcher"
    dispatcher.stop()
    assert not reader.speak_message(ASK, Settings())
    dispatcher.start()
    time.sleep(0.1)
    assert reader.speak_message(ASK, Settings())
    assert wait_until(dispatcher.get_started_messages) == [ASK.full]


@pytest.mark.parametrize("name", ["VoiceOver", "Narrator"])
def test_a_reader_without_a_direct_api_gets_printed_lines(monkeypatch, name):
    monkeypatch.setenv(READER_VARIABLE, name)
    assert not ScreenReaderClient().speak_message(ASK, Settings())


def test_without_the_extra_every_reader_gets_plain_lines(monkeypatch):
    monkeypatch.setenv(READER_VARIABLE, "NVDA")
    monkeypatch.setitem(sys.modules, "prism", None)
    reader = ScreenReaderClient()
    assert (reader.running_name, reader.speak_message(ASK, Settings())) == ("NVDA", False)
    reader.stop()


@pytest.mark.parametrize("style", list(MessageStyle))
def test_braille_is_printed_since_nvda_shows_a_direct_message_only_for_a_moment(monkeypatch, style):
    sent_texts = []
    nvda = SimpleNamespace(
        name="NVDA", features=SimpleNamespace(supports_braille=True), speak=sent_texts.append, braille=sent_texts.append
    )
    monkeypatch.setenv(READER_VARIABLE, "NVDA")
    monkeypatch.setattr(ScreenReaderClient, "_open_backend", lambda _: nvda)
    is_direct = ScreenReaderClient().speak_message(ASK, Settings(style=style))
    expected = (False, []) if style is MessageStyle.BRAILLE else (True, [ASK.get_text(style)] * 2)
    assert (is_direct, sent_texts) == expected
