"""Low-rank updates that make the default speech model robust to noise and background speech.

`python -m scripts.adaptation` trains them.
"""

import hashlib
import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np

ADAPTATION_FILE = "adaptation.npz"
BASE_DIGEST_KEY = "sha256"


def write_adapted_model(source: Path, target: Path) -> bool:
    """Write an adapted copy of `source`, a `final.mdl`, to `target`. For any other model, return False.

    Each update is the product of two low-rank factors, keyed by its byte offset.
    """
    with source.open("rb") as model:
        digest = hashlib.file_digest(model, "sha256").hexdigest()
    with (files(__package__) / ADAPTATION_FILE).open("rb") as file, np.load(file) as archive:
        if digest != archive[BASE_DIGEST_KEY]:
            return False
        with shutil.copyfile(source, target).open("r+b") as model:
            for offset in {name.split(".")[0] for name in archive.files if name != BASE_DIGEST_KEY}:
                left, right = (archive[f"{offset}.{side}"].astype("f4") for side in ("left", "right"))
                delta = (left @ right).ravel()
                model.seek(int(offset))
                weights = np.frombuffer(model.read(delta.nbytes), "<f4")
                model.seek(int(offset))
                model.write((weights + delta).astype("<f4").tobytes())
    return True
