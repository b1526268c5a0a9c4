"""Read numbers from Kaldi's binary files, located by their preceding tags."""

import hashlib
import struct
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray


class KaldiReader:
    def __init__(self, path: Path) -> None:
        self._bytes = path.read_bytes()
        self._position = 2
        self.data_offset = 0
        """The byte offset of the last array that was read."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self._bytes).hexdigest()

    def find_component(self, name: str) -> Self:
        self._position = 0
        return self.skip_past(f"<ComponentName> {name}")

    def skip_past(self, tag: str) -> Self:
        self._position = self._bytes.index(f"{tag} ".encode(), self._position) + len(tag) + 1
        return self

    def read_number(self, code: str = "i") -> Any:
        """Read one number of the `struct` format `code`, after its size byte."""
        (value,) = struct.unpack_from(f"<{code}", self._bytes, self._position + 1)
        self._position += 1 + struct.calcsize(code)
        return value

    def read_integers(self) -> list[int]:
        return list(map(int, self._read_values("<i4", self.read_number())))

    def read_array(self) -> torch.Tensor:
        """Read a vector, a matrix, or a symmetric matrix stored as one triangle."""
        precision, form = map(chr, self._bytes[self._position : self._position + 2])
        self._position += 3
        kind, rows = {"F": "<f4", "D": "<f8"}[precision], self.read_number()
        if form == "P":
            values = np.zeros((rows, rows))
            values[np.tril_indices(rows)] = self._read_values(kind, rows * (rows + 1) // 2)
            values += np.tril(values, -1).T
        else:
            shape = (rows, self.read_number()) if form == "M" else (rows,)
            values = self._read_values(kind, int(np.prod(shape))).reshape(shape)
        return torch.tensor(values, dtype=torch.float32)

    def _read_values(self, dtype: str, count: int) -> NDArray[Any]:
        values = np.frombuffer(self._bytes, dtype, count, self._position)
        self.data_offset = self._position
        self._position += values.nbytes
        return values
