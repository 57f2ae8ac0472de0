"""Taking the arrays out of the released pickles. No name in a file is ever imported or called."""

import io
import math
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Inert:
    """Stands in for every class and function that we do not need."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.arguments = arguments

    def __call__(self, *arguments: Any, **keywords: Any) -> "_Inert":
        return _Inert()

    def __setstate__(self, state: Any) -> None:
        pass


def _numpy_array(data: bytes, dtype: _Inert, shape: tuple[int, ...], order: Any) -> Any:
    if dtype.arguments[0] != "f4":
        return _Inert()
    return np.frombuffer(data, "<f4").reshape(shape, order=order)


def _torch_tensor(storage: NDArray, offset: int, shape: tuple[int, ...], *_: Any) -> NDArray:
    return storage[offset : offset + math.prod(shape)].reshape(shape)


_UNDERSTOOD: dict[tuple[str, str], Any] = {
    ("collections", "OrderedDict"): OrderedDict,
    ("numpy.core.numeric", "_frombuffer"): _numpy_array,
    ("torch._utils", "_rebuild_tensor_v2"): _torch_tensor,
}


class _ArrayUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, storage: Callable[[str], bytes] | None = None) -> None:
        super().__init__(io.BytesIO(data))
        self._storage = storage

    def find_class(self, module: str, name: str) -> Any:
        return _UNDERSTOOD.get((module, name)) or type("Inert", (_Inert,), {})

    def persistent_load(self, reference: Any) -> NDArray:
        if self._storage is None:
            raise pickle.UnpicklingError("a plain pickle cannot refer to a storage")
        _, _, key, *_ = reference
        return np.frombuffer(self._storage(key), "<f4")


def read_pickle(data: bytes) -> Any:
    return _ArrayUnpickler(data).load()


def read_torch_archive(data: bytes) -> Any:
    """The float32, contiguous contents of a `torch.save` file."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    root = archive.namelist()[0].split("/")[0]
    index = archive.read(f"{root}/data.pkl")
    return _ArrayUnpickler(index, lambda key: archive.read(f"{root}/data/{key}")).load()
