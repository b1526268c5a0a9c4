"""Fakes of SAPI and macOS's NSSpeechSynthesizer, for use under pyttsx3's real drivers.

As a script, it runs the speech worker on such a system. Its arguments are the platform, a JSON file with the default
voice and all voices, and the worker's own. It records the voice and rate used in that file. The output is a tone whose
length follows the rate.
"""

import json
import math
import struct
import sys
import wave
from pathlib import Path
from types import ModuleType, SimpleNamespace


def install_module(name, **members):
    fake_module = sys.modules[name] = ModuleType(name)
    vars(fake_module).update(members)
    return fake_module


def write_tone(path, text, words_per_minute, **used):
    frames = int(len(text.split()) * 60 / words_per_minute * 22050)
    tone = struct.pack("<100h", *(int(9000 * math.sin(math.tau * n / 100)) for n in range(100)))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(tone * (frames // 100))
    STATE_FILE.write_text(json.dumps(STATE | {"used": used}))


class ComError(Exception):
    pass


class FakeVoiceToken:
    def __init__(self, name):
        self.Id = name

    def GetDescription(self):  # noqa: N802
        return self.GetAttribute("Name")

    def GetAttribute(self, name):  # noqa: N802
        try:
            return STATE["voices"][self.Id][name]
        except KeyError:
            raise ComError("SPERR_NOT_FOUND") from None


class SpVoice:
    AudioOutputStream = None
    Rate = 0

    def __init__(self):
        self.Voice = FakeVoiceToken(STATE["default"])

    def GetVoices(self):  # noqa: N802
        return [FakeVoiceToken(name) for name in STATE["voices"]]

    def Speak(self, text, flags=0):  # noqa: N802
        if not -10 <= self.Rate <= 10:
            raise ComError("E_INVALIDARG")
        rate = 157 * 3 ** (self.Rate / 10)
        write_tone(self.AudioOutputStream.path, text, rate, voice=self.Voice.Id, rate=self.Rate)


class SpFileStream:
    """Simulates a virus scanner that keeps each closed file locked against writing."""

    def Open(self, path, mode):  # noqa: N802
        if Path(path).exists():
            raise ComError("ERROR_SHARING_VIOLATION")
        self.path = path

    def close(self):
        pass


def raise_sharing_violation(path):
    raise PermissionError(13, "The file is being used by another process")


def install_windows_fakes():
    Path.unlink = raise_sharing_violation
    classes = {"sapi.spvoice": SpVoice, "sapi.spfilestream": SpFileStream}
    client = install_module(
        "comtypes.client", CreateObject=lambda name: classes[name.lower()](), GetEvents=lambda source, sink: None
    )
    install_module("comtypes", client=client)
    install_module("comtypes.gen", SpeechLib=SimpleNamespace(SSFMCreateForWrite=3))
    install_module("pythoncom", PumpWaitingMessages=lambda: None)


class NSObject:
    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self


class FakeSpeechSynthesizer(NSObject):
    availableVoices = staticmethod(lambda: list(STATE["voices"]))  # noqa: N815
    attributesForVoice_ = staticmethod(  # noqa: N815
        lambda name: STATE["voices"][name] | {"VoiceIdentifier": name}
    )

    def __init__(self):
        self._values = {"Voice": STATE["default"], "Rate": 175, "Volume": 1.0}

    def __getattr__(self, name):
        if name.startswith("set"):
            return lambda value: self._values.update({name[3:-1]: value})
        return lambda: self._values.get(name.capitalize())

    def initWithVoice_(self, voice):  # noqa: N802
        return self

    def startSpeakingString_toURL_(self, text, path):  # noqa: N802
        write_tone(path, text, self.rate(), voice=self.voice(), rate=self.rate())
        RUN_LOOP.append(lambda: self.delegate().speechSynthesizer_didFinishSpeaking_(self, True))


class FakeRunLoopStopper(NSObject):
    addRunLoopStopper_toRunLoop_ = staticmethod(lambda *_: None)  # noqa: N815
    removeRunLoopStopperFromRunLoop_ = staticmethod(lambda _: None)  # noqa: N815

    def shouldRun(self):  # noqa: N802
        return bool(RUN_LOOP)


RUN_LOOP = []


def install_macos_fakes():
    def schedule_timer(seconds, target, selector, *_):
        RUN_LOOP.append(lambda: getattr(target, selector.replace(":", "_"))(None))

    loop = SimpleNamespace(
        limitDateForMode_=lambda mode: None, runMode_beforeDate_=lambda mode, date: RUN_LOOP.pop(0)() or True
    )
    install_module("objc", python_method=lambda method: method, super=super)
    install_module("AppKit", NSSpeechSynthesizer=FakeSpeechSynthesizer)
    install_module(
        "Foundation",
        NSObject=NSObject,
        NSDefaultRunLoopMode=None,
        NSURL=SimpleNamespace(fileURLWithPath_=str),
        NSDate=SimpleNamespace(dateWithTimeIntervalSinceNow_=float),
        NSRunLoop=SimpleNamespace(currentRunLoop=lambda: loop),
        NSTimer=SimpleNamespace(scheduledTimerWithTimeInterval_target_selector_userInfo_repeats_=schedule_timer),
    )
    helper = install_module(
        "PyObjCTools.AppHelper", PyObjCAppHelperRunLoopStopper=FakeRunLoopStopper, stopEventLoop=RUN_LOOP.clear
    )
    install_module("PyObjCTools", AppHelper=helper)


if __name__ == "__main__":
    import pyttsx3  # noqa: F401 - with the standard library, before the platform changes

    platform, STATE_FILE = sys.argv[1], Path(sys.argv[2])
    STATE = json.loads(STATE_FILE.read_text())
    {"win32": install_windows_fakes, "darwin": install_macos_fakes}[platform]()
    sys.platform = platform
    from voice_literature.audio.tts.pyttsx3_worker import main

    main()
