"""A page's native memory is released as soon as its platform closes."""

import gc
import platform
import threading
import weakref

import psutil
import pytest
import vosk

from scripts.simulation.speech import get_model_directory
from tests.support.loopback import run_with_timeout, wait_until
from voice_literature.app.session import create_session
from voice_literature.audio.devices.recognizer_thread import open_threaded_recognizer
from voice_literature.dialogue.events import EventQueue
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.served_page import open_page_platform
from voice_literature.settings.schema import Settings


@pytest.fixture
def live_recognisers(monkeypatch):
    """The real Vosk recognisers that have not been freed. Automatic collection is disabled."""
    instances = weakref.WeakSet()

    class TrackedRecogniser(vosk.KaldiRecognizer):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            instances.add(self)

    monkeypatch.setattr(vosk, "KaldiRecognizer", TrackedRecogniser)
    gc.disable()
    yield instances
    gc.enable()


@run_with_timeout
async def test_closing_a_page_platform_frees_its_recognisers(live_recognisers):
    settings = Settings(output="text")
    with open_page_platform(PageChannel(), settings, model=get_model_directory(), is_guest=True) as platform:
        create_session(platform, print)
        platform.frontend.on_message({"type": "microphone", "state": "open"})
        await wait_until(lambda: len(live_recognisers) > 0)
    await wait_until(lambda: len(live_recognisers) == 0)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heap is trimmed")
@run_with_timeout
async def test_closing_a_recognizer_thread_returns_its_freed_memory_to_the_system():
    blocks, done = [], threading.Event()
    with open_threaded_recognizer(EventQueue()) as recognizer:
        # Each block is below the mmap threshold. The survivors keep the heap's top from shrinking.
        recognizer._enqueue_job(lambda: blocks.extend(b"x" * 50_000 for _ in range(2_000)))
        recognizer._enqueue_job(done.set)
        assert done.wait(30)
        blocks[:] = blocks[::100]
        resident_bytes = psutil.Process().memory_info().rss
    assert resident_bytes - psutil.Process().memory_info().rss > 50_000_000
