"""Where our CybORG ends. Whatever it does not offer stops the program, and never passes unseen."""

import linecache
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, NoReturn

_OURS = str(Path(__file__).parents[1])
_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_RELAYS = ("multiprocessing.pool", "_pytest.fixtures")
WAY_OUT = (
    "Run it on the original CybORG: plain `python`, with the challenge's repository installed."
)


def callers() -> Iterator[FrameType]:
    """The frames that are neither ours nor the import system's, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith((_OURS, "<frozen")):
            yield frame
        frame = frame.f_back


def is_library(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_LIBRARIES)


class NeedsCyborg(BaseException):
    """It is no Exception, so that a program's `except Exception` cannot play on regardless."""

    first: ClassVar["NeedsCyborg | None"] = None  # an audit asks, since a bare `except` can
    what: str
    lines: list[tuple[str, int]]  # the callers, innermost first

    @classmethod
    def raise_if_swallowed(cls) -> None:
        if cls.first:
            raise cls.first


class NeedsCyborgError(NeedsCyborg, Exception):
    """For callers that pass on only an Exception. A pool's parent would wait for ever."""


def stop(what: str) -> NoReturn:
    frames = list(callers())
    place = ""
    for frame in sorted(frames, key=is_library)[:1]:
        file, line = frame.f_code.co_filename, frame.f_lineno
        place = f"\n  {file}, line {line}: {linecache.getline(file, line).strip()}"
    is_relayed = any(frame.f_globals.get("__name__") in _RELAYS for frame in frames)
    message = f"cage-audit's engine does not offer {what}.{place}\n{WAY_OUT}"
    error = (NeedsCyborgError if is_relayed else NeedsCyborg)(message)
    error.what, error.lines = what, [(f.f_code.co_filename, f.f_lineno) for f in frames]
    NeedsCyborg.first = NeedsCyborg.first or error
    _say_once(message)
    raise error


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)


class Compiled:
    """A method whose work the engine does. It cannot be called, patched or overridden."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self

    def __call__(self, *arguments: Any, **named: Any) -> NoReturn:
        stop(f"a call of {self._name}")

    def __set__(self, instance: object, value: object) -> NoReturn:
        stop(f"a replacement for {self._name}")

    def __delete__(self, instance: object) -> NoReturn:
        self.__set__(instance, None)


class Guarded(type):
    """A class with `Compiled` methods. If it is `closed`, none of it can be patched."""

    def __new__(
        cls, name: str, bases: Any, contents: Any, closed: bool = False, **more: Any
    ) -> Any:
        # Several names may share one `Compiled()`, and each must know its own.
        apart = {key: Compiled() for key, value in contents.items() if isinstance(value, Compiled)}
        return super().__new__(cls, name, bases, contents | apart | {"_is_closed": closed}, **more)

    def __setattr__(cls, name: str, value: object) -> None:
        is_closed = vars(cls)["_is_closed"] and name != "__slotnames__"  # pickle's own note
        if not _unguarded and (is_closed or name in _engines_part(cls)):
            stop(f"a replacement for {cls.__name__}.{name}")
        super().__setattr__(name, value)

    def __delattr__(cls, name: str) -> None:
        setattr(cls, name, None)  # for its check
        super().__delattr__(name)


def _engines_part(kind: type) -> set[str]:
    names = (name for name in dir(kind) if isinstance(getattr(kind, name, None), Compiled | Absent))
    return {*names, *getattr(kind, "_lacks", "").split()}


_unguarded: list[bool] = []


@contextmanager
def unguarded() -> Iterator[None]:
    """For an audit, which patches the classes to watch what is read from them."""
    _unguarded.append(True)
    try:
        yield
    finally:
        _unguarded.pop()


@cache
def check_subclass(kind: type, base: type) -> None:
    """Stop if `kind` overrides what the engine does in `base`'s place."""
    for name in sorted(_engines_part(base)):
        if getattr(kind, name, None) is not getattr(base, name, None):
            stop(f"a {base.__name__} with logic of its own, as in {kind.__name__}.{name}")


class Partial:
    """An object of CybORG's, without the attributes that `_lacks` names."""

    _lacks: ClassVar[str] = ""

    def __getattr__(self, name: str) -> NoReturn:
        if name in self._lacks.split():
            stop(f"{type(self).__name__}.{name}")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


class ReadOnly(Partial):
    """A part of the state. The engine would never see a write."""

    def __init__(self, **facts: Any) -> None:
        vars(self).update(facts)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        stop(f"writing into the state, as to {type(self).__name__}.{name}")

    __delattr__ = __setattr__


def _write(*arguments: Any, **named: Any) -> NoReturn:
    stop("writing into the state")


class ReadOnlyDict(dict):
    """A copy of one is a plain dict."""

    __setitem__ = __delitem__ = __ior__ = _write
    clear = pop = popitem = setdefault = update = _write

    def __reduce__(self) -> Any:
        return dict, (), None, None, iter(self.items())


class ReadOnlyList(list):
    """A copy of one is a plain list."""

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _write
    append = clear = extend = insert = pop = remove = reverse = sort = _write

    def __reduce__(self) -> Any:
        return list, (), None, iter(self)


class Absent:
    """A value that only CybORG has. It can be imported, passed on and named in annotations."""

    def __init__(self, name: str) -> None:
        vars(self)["_name"] = name

    def __getattr__(self, name: str) -> str:
        if name == "__name__":
            return self._name.rpartition(".")[2]
        if name.startswith("_") and name != "__members__":
            raise AttributeError(name)  # typing and copy look for hooks of their own
        stop(f"{self._name}.{name}")

    def __reduce__(self) -> Any:
        return Absent, (self._name,)

    def __or__(self, other: Any) -> "Absent":
        return self

    def _use(self, *arguments: Any, **named: Any) -> NoReturn:
        stop(self._name)

    def __eq__(self, other: object) -> bool:
        # typing compares an annotation with its own markers.
        is_typing = sys._getframe(1).f_globals.get("__name__") == "typing"
        return self is other if is_typing else self._use()

    def __repr__(self) -> str:
        return f"<{self._name}, which cage-audit's engine does not offer>"

    __ror__ = __or__
    __hash__ = object.__hash__
    __call__ = __setattr__ = __mro_entries__ = __instancecheck__ = __subclasscheck__ = _use
    __bool__ = __len__ = __iter__ = __contains__ = __getitem__ = __setitem__ = _use
    __add__ = __radd__ = __mul__ = __rmul__ = __lt__ = __gt__ = __le__ = __ge__ = _use
    __index__ = __str__ = _use
