"""What holds our classes to "the same, or a stop". Each passes only what is known to be right."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, ClassVar, NoReturn

from cage_audit.compat.limits import is_library, is_program, stop
from cage_audit.compat.upstream import classes_of, original_of


class Lacking:
    """An attribute that only the original has."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None and is_library(sys._getframe(1)):  # it is listing the class
            raise AttributeError(self._name)
        stop(self._name)


class _Unsettable(Lacking):
    def __set__(self, instance: object, value: object = None) -> NoReturn:
        stop(f"a replacement for {self._name}")

    __delete__ = __set__


class Compiled(_Unsettable):
    """A method whose work the engine does. It cannot be called, patched or overridden."""

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self

    def __call__(self, *arguments: Any, **named: Any) -> NoReturn:
        stop(f"a call of {self._name}")


class Partial:
    """A class of CybORG's. Whatever the original has, and ours does not mention, stops on use."""

    _lacking: ClassVar[type[Lacking]] = _Unsettable

    def __init_subclass__(cls: Any, **more: Any) -> None:
        super().__init_subclass__(**more)
        if original := original_of(cls):
            logger = classes_of("cage4")["CybORGLogger"]
            members = [member for base in cls.__mro__ for member in vars(base).values()]
            code = [member.__code__ for member in members if hasattr(member, "__code__")]
            unset = original.attributes.difference(*(each.co_names for each in code))
            for name in (unset | original.methods) - {
                n for base in cls.__mro__[:-1] for n in vars(base)
            }:
                kind = Compiled if name in original.methods else cls._lacking
                if name in logger.methods | logger.attributes:  # they only log, so may be replaced
                    kind = Lacking
                type.__setattr__(cls, name, kind(f"{cls.__name__}.{name}"))


class Extensible(Partial):
    """A program may patch or override whatever we have written, since we call it as CybORG does."""

    _lacks: ClassVar[dict[str, Lacking]] = {}

    def __init_subclass__(cls, **more: Any) -> None:
        super().__init_subclass__(**more)
        own = {name: each for name, each in vars(cls).items() if isinstance(each, _Unsettable)}
        type.__setattr__(cls, "_lacks", cls._lacks | own)

    def __new__(cls, *arguments: Any, **named: Any) -> Any:
        for name, lacking in cls._lacks.items():
            if _defined(cls, name) is not lacking:
                stop(f"a replacement for {lacking._name}, as in {cls.__name__}")
        return super().__new__(cls)


def _defined(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


class Hooks:
    """Some methods of a class, as we wrote them. While they stand, a faster way gives the same."""

    def __init__(self, kind: type, *names: str) -> None:
        self._kind, self._names, self._get = kind, frozenset(names), attrgetter(*names)
        self.accept()

    def accept(self) -> None:
        """Take them as they now are. An audit's watch on them changes no result."""
        self._stock = self._get(self._kind)

    def stand(self) -> bool:
        return self._get(self._kind) == self._stock

    def are_stock(self, instance: Any) -> bool:
        is_ours = isinstance(instance, self._kind) and self._get(type(instance)) == self._stock
        return is_ours and self._names.isdisjoint(vars(instance))


def _family(name: str) -> Any:
    """Our classes answer `issubclass` as the original's do, but their tree is another."""

    def look(kind: type) -> Any:
        if original_of(kind) and is_program(sys._getframe(1)):
            stop(f"{kind.__name__}.{name}")
        return vars(type)[name].__get__(kind)

    return property(look)


class Guarded(type):
    """The engine does this class's work. A program may replace its `hooks`, and nothing else."""

    _hooks: list[str] = []
    __subclasses__, __bases__ = _family("__subclasses__"), _family("__bases__")
    __mro__ = _family("__mro__")  # type: ignore[misc]

    def __new__(cls, name: str, bases: Any, contents: Any, hooks: str | None = None) -> Any:
        own = {} if hooks is None else {"_hooks": hooks.split()}
        return super().__new__(cls, name, bases, contents | own)

    def __setattr__(cls, name: str, value: object) -> None:
        is_closed = not cls._hooks and original_of(cls)
        is_harmless = name in (*cls._hooks, "__slotnames__") or _unguarded  # pickle's own note
        if not is_harmless and (is_closed or _is_taken(cls, name)):
            stop(f"a replacement for {cls.__name__}.{name}")
        super().__setattr__(name, value)

    def __delattr__(cls, name: str) -> None:
        setattr(cls, name, None)  # for its check
        super().__delattr__(name)


def _is_taken(kind: type, name: str) -> bool:
    """Whether we or Python give the name a meaning. What only describes a class has none."""
    if name.startswith("__"):
        return not name.startswith(("__module", "__doc", "__name", "__qual", "__annot", "__abs"))
    return any(name in dir(base) for base in kind.__mro__ if original_of(base))


def overridden(kind: type, base: Guarded) -> list[str]:
    """What a program's subclass puts in the engine's way."""
    own = {name for each in kind.__mro__ if each not in base.__mro__ for name in vars(each)}
    names = sorted(own.difference(base._hooks, ["__dict__", "__weakref__", "__slotnames__"]))
    return [
        name
        for name in names
        if name in dir(base)
        and _is_taken(base, name)
        and _defined(kind, name) is not _defined(base, name)
    ]


_unguarded: list[bool] = []


@contextmanager
def unguarded() -> Iterator[None]:
    """For an audit, which patches the classes to watch what is read from them."""
    _unguarded.append(True)
    try:
        yield
    finally:
        _unguarded.pop()


class ReadOnly(Partial, metaclass=Guarded):
    """A part of the state. The engine would never see a write."""

    _lacking = Lacking  # it gives way to a fact of that name

    def __init__(self, **facts: Any) -> None:
        vars(self).update(facts)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        stop(f"writing into the state, as to {type(self).__name__}.{name}")

    __delattr__ = __setattr__

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        if is_program(sys._getframe(1)):
            stop(f"a listing of all the attributes of a {type(self).__name__}")
        return _attributes_of(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __setstate__(self, facts: dict[str, Any]) -> None:
        vars(self).update(facts)


_attributes_of = vars(Partial)["__dict__"].__get__


def refuse_write(*arguments: Any, **named: Any) -> NoReturn:
    stop("writing into the state")


class _Plain(type):
    """Its classes print and compare as the built-in type that they extend."""

    def __init__(cls, *arguments: Any) -> None:
        cls.__name__ = cls.__qualname__ = cls.__mro__[1].__name__
        cls.__module__ = "builtins"

    def __eq__(cls, other: object) -> bool:
        # Python's own pickler and `copy` choose their way by type.
        is_library_asking = is_library(sys._getframe(1))
        return other is cls or (other is cls.__mro__[1] and not is_library_asking)

    __hash__ = type.__hash__


class ReadOnlyDict(dict, metaclass=_Plain):
    """A copy of one is a plain dict."""

    __setitem__ = __delitem__ = __ior__ = refuse_write
    clear = pop = popitem = setdefault = update = refuse_write

    def __reduce__(self) -> Any:
        return dict, (), None, None, iter(self.items())


class ReadOnlyList(list, metaclass=_Plain):
    """A copy of one is a plain list."""

    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_write
    append = clear = extend = insert = pop = remove = reverse = sort = refuse_write

    def __reduce__(self) -> Any:
        return list, (), None, iter(self)


def frozen(value: Any) -> Any:
    """With each plain dict and list in it made read-only."""
    if type(value) is dict:
        return ReadOnlyDict({key: frozen(each) for key, each in value.items()})
    return ReadOnlyList(map(frozen, value)) if type(value) is list else value


class Part(ReadOnly):
    """Of the state, such as a host or a session. Only `make` builds one."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        stop(f"making a {type(self).__name__}, to write into the state")


def make(kind: Any, **facts: Any) -> Any:
    part = kind.__new__(kind)
    vars(part).update(facts)
    return part


class Loans:
    """Plain dicts that a program holds, and that the original would read again. We would not."""

    def __init__(self) -> None:
        self._lent: dict[str, tuple[dict[Any, Any], dict[Any, Any]]] = {}

    def lend(self, what: str, table: dict[Any, Any]) -> dict[Any, Any]:
        self._lent[what] = table, table.copy()
        return table

    def check(self) -> None:
        for what, (table, as_lent) in self._lent.items():
            if table != as_lent:
                stop(f"an edit to {what}, which was made before this line")


class AbsentClass(Guarded):
    """A class that only CybORG has. It can be named, extended and tested for, but not built."""

    def __call__(cls, *arguments: Any, **named: Any) -> NoReturn:
        stop(next(base.__name__ for base in cls.__mro__ if "_is_absent" in vars(base)))

    __signature__ = property(__call__)

    def __subclasscheck__(cls, kind: type) -> bool:
        originals = filter(None, map(original_of, kind.__mro__))
        return cls in kind.__mro__ or any(cls.__name__ in one.ancestors for one in originals)

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)


class Absent:
    """Data that only CybORG has. It can be passed on and copied. Any look at it stops."""

    def __init__(self, name: str) -> None:
        vars(self)["_name"] = name

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)  # copy and numpy look for hooks of their own
        self._use()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return Absent, (self._name,)

    def _use(self, *arguments: Any, **named: Any) -> NoReturn:
        stop(self._name)

    __class__ = property(_use)
    __call__ = __setattr__ = __eq__ = __hash__ = __repr__ = __str__ = __format__ = __dir__ = _use
    __bool__ = __len__ = __iter__ = __contains__ = __getitem__ = __setitem__ = __index__ = _use
    __add__ = __radd__ = __mul__ = __rmul__ = __lt__ = __gt__ = __le__ = __ge__ = __or__ = _use
