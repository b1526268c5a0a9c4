"""Set the game up, if need be, and start it. Arguments go to `voice-literature`."""

import os
import signal
import subprocess
import sys

# This file must parse on Python 2, so that `bootstrap` can say that it is too old.
try:
    from bootstrap import environment, errors, paths, system_packages
except KeyboardInterrupt:
    sys.exit(130)

NO_AUDIO_ARGUMENTS = {
    "--text", "--help", "-h", "--version", "replay", "bot", "arena", "settings", "models", "voices",
}  # fmt: skip

if __name__ == "__main__":
    arguments = sys.argv[1:]
    with errors.exit_on_error():
        if NO_AUDIO_ARGUMENTS.isdisjoint(arguments):
            system_packages.install_system_packages(
                system_packages.SPEECH_DEPENDENCIES
                if {"web", "serve"} & set(arguments)
                else system_packages.AUDIO_DEPENDENCIES
            )
        environment.sync_environment("voices" if {"voices", "install"} <= set(arguments) else "")
        command = [str(paths.get_executable("voice-literature"))]
        command.extend(arguments)
        if os.name == "posix":
            os.execv(command[0], command)
        # On Windows, exec would return the prompt while the game runs. Ctrl+C is for the child.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
