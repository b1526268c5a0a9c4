"""Keep the microphone and speaker open across disconnection, reconnection and default changes."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic, sleep

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices import portaudio
from voice_literature.audio.devices.microphone import Microphone
from voice_literature.audio.devices.portaudio import BLOCK_SECONDS, AudioStream, list_device_names
from voice_literature.audio.devices.speaker import Speaker
from voice_literature.audio.devices.system_default import get_default_device_id
from voice_literature.nlg.messages import Message, format_device_error

POLL_SECONDS = 0.25
RETRY_SECONDS = 2.0
MAX_RETRY_SECONDS = 10.0
CLOSE_TIMEOUT_SECONDS = 1.0


class DeviceManager:
    """Opens and closes streams on a dedicated thread, since both can block.

    After each attempt it calls `report` with each requested stream and its error, or None. A rescan briefly closes the
    other stream, so it waits until `is_quiet` returns True.
    """

    def __init__(
        self,
        microphone: Microphone,
        speaker: Speaker,
        report: Callable[[AudioStream, Message | None], None],
        is_quiet: Callable[[], bool],
    ) -> None:
        self.device_names: dict[str, list[str]] = {}
        """The devices available for each direction, as of the last enumeration."""
        # Opening a Bluetooth microphone changes the speaker's rate, so it goes first.
        self._streams: tuple[AudioStream, ...] = (microphone, speaker)
        self._report = report
        self._is_quiet = is_quiet
        self._requested: Mapping[AudioStream, str] = {}
        self._failed: set[AudioStream] = set()
        self._defaults_opened: dict[AudioStream, object] = {}
        self._defaults_seen: dict[AudioStream, object] = {}
        self._attempted: Mapping[AudioStream, str] = self._requested
        self._condition = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run_monitor_loop, name="sound card", daemon=True)
        self._thread.start()

    def request_streams(self, names: Mapping[AudioStream, str]) -> None:
        """Reopen exactly the streams in `names`, on those devices, without blocking."""
        with self._condition:
            self._requested = dict(names)
            self._condition.notify()

    def close(self) -> None:
        with self._condition:
            self._closed = True
            self._condition.notify()
        self._thread.join(CLOSE_TIMEOUT_SECONDS)

    def _run_monitor_loop(self) -> None:
        retry_at, retry_delay, is_first = 0.0, RETRY_SECONDS, True
        while not self._closed:
            with self._condition:
                if self._requested is self._attempted and not self._closed:
                    self._condition.wait(POLL_SECONDS)
                requested, is_new = self._requested, self._requested is not self._attempted
            stalled = {candidate for candidate in requested if candidate.is_open and not candidate.is_alive}
            self._resize_buffers()
            is_due = self._failed and monotonic() >= retry_at and self._is_quiet()
            if not self._closed and (stalled or is_due or is_new or self._has_default_changed()):
                self._reopen_streams(requested, suspect_streams=stalled | self._failed, rescan=not is_first)
                is_first, self._defaults_opened = False, self._get_default_devices()
                retry_delay = min(retry_delay * 1.2, MAX_RETRY_SECONDS) if is_due else RETRY_SECONDS
                retry_at = monotonic() + retry_delay
                self._attempted = requested
        for stream in self._streams:
            stream.close()

    def _resize_buffers(self) -> None:
        """Reopen only the stream that needs it, so that the microphone misses nothing."""
        for stream in self._streams:
            if stream.is_open and stream.needs_reopening and self._is_quiet():
                stream.close()
                try:
                    stream.open()
                except DeviceError as error:
                    self._failed.add(stream)
                    self._report(stream, error.message)
                else:
                    self._report(stream, None)

    def _get_default_devices(self) -> dict[AudioStream, object]:
        default_streams = (s for s in self._streams if s.is_open and not (s.name and s.is_requested_device))
        return {stream: get_default_device_id(stream.direction) for stream in default_streams}

    def _has_default_changed(self) -> bool:
        """Require the change on two polls, since a headset adds its input and output separately."""
        before, self._defaults_seen = self._defaults_seen, self._get_default_devices()
        return before == self._defaults_seen != self._defaults_opened

    def _reopen_streams(
        self, requested: Mapping[AudioStream, str], suspect_streams: set[AudioStream], *, rescan: bool
    ) -> None:
        for stream in self._streams:
            stream.close()
        errors: dict[AudioStream, Message | None] = {}
        for stream in filter(requested.__contains__, self._streams):
            try:
                if rescan and not errors:
                    portaudio.refresh_devices()
                stream.name = requested[stream]
                stream.open()
                errors[stream] = None
            except DeviceError as error:
                errors[stream] = error.message
        with suppress(DeviceError):
            self.device_names = {
                candidate.device_kind: list_device_names(candidate.direction) for candidate in self._streams
            }
        for stream in sorted(errors, key=suspect_streams.__contains__):
            if errors[stream] is None and stream in suspect_streams and not self._wait_for_first_block(stream):
                stream.close()
                errors[stream] = format_device_error(f"{stream.device_kind}.missing")
            self._report(stream, errors[stream])
        self._failed = {stream for stream, error_message in errors.items() if error_message}

    def _wait_for_first_block(self, stream: AudioStream) -> bool:
        """Return whether `stream` processes a block. A dead device may still open without error."""
        while stream.is_alive and not stream.has_processed_block and not self._closed:
            sleep(BLOCK_SECONDS)
        return stream.has_processed_block
