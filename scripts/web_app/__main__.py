"""`python -m scripts.web_app OUTPUT [MODEL]`: writes the app to OUTPUT."""

import sys
from pathlib import Path

from scripts.bootstrap.commands import print_status
from scripts.bootstrap.errors import SetupError, exit_on_error
from scripts.web_app.site import build_site
from voice_literature.errors import PlayerError
from voice_literature.storage.models import find_model

if __name__ == "__main__":
    output_directory, *named_models = map(Path, sys.argv[1:])
    with exit_on_error():
        try:
            model_directory = find_model(named_models[0] if named_models else None)
        except PlayerError as error:
            raise SetupError(str(error)) from None
        build_site(output_directory, model_directory)
    print_status(f"Built: {output_directory}")
    if model_directory is None:
        print_status(
            "No speech model was found, so this app plays by touch and keyboard only. For voice, "
            "run python scripts/play.py models install, and build again."
        )
