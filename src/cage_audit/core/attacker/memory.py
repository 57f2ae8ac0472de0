"""A checksum of all that some modules remember, to tell whether a call has changed any of it."""

import pickle
import zlib
from collections.abc import Mapping
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

_UNCHANGING = (CodeType, GetSetDescriptorType, MemberDescriptorType, ModuleType)
_PYTHONS_OWN: tuple[str, ...] = ("__builtins__", "__loader__", "__path__", "__spec__", "_abc_impl")
_PYTHONS_OWN += ("__slotnames__", "__warningregistry__")  # these appear on first use


def memory_of(modules: Mapping[str, ModuleType]) -> int | None:
    """None if they hold something that cannot be looked into."""
    checksum = _Checksum()
    try:
        _Walker(checksum, modules).dump([_held_by(module) for module in modules.values()])
    except Exception:  # whatever an object's own way of pickling raises
        return None
    return checksum.value


def _held_by(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if name not in _PYTHONS_OWN}


class _Checksum:
    value = 0

    def write(self, content: Any) -> None:
        self.value = zlib.crc32(content, self.value)


class _Walker(pickle.Pickler):
    """Pickle names a function or a class. This enters them, since both can keep things."""

    def __init__(self, checksum: _Checksum, modules: Mapping[str, ModuleType]) -> None:
        super().__init__(checksum, 5, buffer_callback=lambda array: checksum.write(array.raw()))
        self._own = modules.keys()

    def persistent_id(self, value: Any) -> int | None:
        if isinstance(value, type):
            return None if value.__module__ in self._own else id(value)
        return id(value) if isinstance(value, _UNCHANGING) else None

    def reducer_override(self, value: Any) -> Any:
        held: object
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            held = value.__code__, cells, value.__defaults__, value.__kwdefaults__, vars(value)
        elif isinstance(value, type):
            held = _held_by(value)
        elif isinstance(value, staticmethod | classmethod):
            held = value.__func__
        elif isinstance(value, property):
            held = value.fget, value.fset
        elif isinstance(value, MappingProxyType):
            held = dict(value)
        elif hasattr(type(value), "cache_info"):
            raise pickle.PicklingError("A cache does not show what it holds.")
        else:
            return NotImplemented
        return object, (), [held]
