"""The array types that numerical code is annotated with."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats: TypeAlias = NDArray[Any]
    Indices: TypeAlias = NDArray[Any]
else:
    Floats = Indices = np.ndarray
