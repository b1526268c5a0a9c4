"""Array types shared by the bots' networks and the intent classifier."""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float32]
type IndexArray = NDArray[np.intp]
