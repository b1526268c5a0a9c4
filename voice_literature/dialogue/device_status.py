"""Track device failures, the pending notices about them, and whether they pause play."""

from collections import deque

from voice_literature.dialogue.events import (
    Device,
    DeviceEvent,
    DeviceLost,
    DeviceOpening,
    DeviceReleased,
    DeviceRestored,
)
from voice_literature.nlg.messages import Message, format_sentence, join_messages


class NoticeQueue(deque[Message]):
    """Messages about devices, which precede the dialogue's next output or wait."""

    def __init__(self) -> None:
        super().__init__()
        self._once_only: set[Message] = set()

    def add_notice(self, notice: Message, *, only_once: bool = False) -> None:
        """Enqueue `notice`, unless it is pending or was added before with `only_once`."""
        if notice not in self and notice not in self._once_only:
            self.append(notice)
        if only_once:
            self._once_only.add(notice)


class DeviceStatus:
    """Adds a notice to `notices` whenever a device fails or recovers."""

    def __init__(self, notices: NoticeQueue) -> None:
        self.pause_causes: set[Device] = set()
        """The failed devices that pause play, until they recover or the player types."""
        self._notices = notices
        self._is_working: dict[Device, bool] = {}
        self._opening: set[Device] = set()

    @property
    def is_opening(self) -> bool:
        """Whether output must wait for a device. Without a speaker, the voice is irrelevant."""
        return bool(self._opening - (set() if self.is_working(Device.SPEAKER) else {Device.VOICE}))

    def is_working(self, device: Device) -> bool:
        return self._is_working.get(device, False)

    def is_requested(self, device: Device) -> bool:
        return device in self._is_working or device in self._opening

    def apply_event(self, event: DeviceEvent) -> None:
        """Record `event`. A failure pauses play only if the device worked before."""
        device, was_working = event.device, self._is_working.get(event.device)
        self._opening.discard(device)
        match event:
            case DeviceOpening():
                self._opening.add(device)
            case DeviceRestored():
                self._is_working[device] = True
                self.pause_causes.discard(device)
                if was_working is False:
                    self._notices.add_notice(format_sentence(f"devices.{device}.back"))
            case DeviceLost(reason=reason):
                self._is_working[device] = False
                if was_working:
                    self.pause_causes.add(device)
                    lost = format_sentence(f"devices.{device}.lost")
                    self._notices.add_notice(join_messages(lost, format_sentence("devices.paused")))
                elif was_working is None:
                    self._notices.add_notice(reason, only_once=True)
            case DeviceReleased():
                self._is_working.pop(device, None)
                self.pause_causes.discard(device)
