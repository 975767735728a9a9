"""
Follows the objects in which a cached_property has kept a result. Most are gone when their test
ends. Only a test that touches the class of one that is left can get a result without making it.
"""

from __future__ import annotations

from _weakref import ref
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from git_tia.native import native
from git_tia.scopes import Place

# The descriptors that keep a result in the object alone, and their attribute with the method.
_DESCRIPTORS = {
    ("functools", "cached_property"): "func",
    ("django.utils.functional", "cached_property"): "real_func",
}
_class_attribute = type.__getattribute__
_identity = object.__hash__

# Says whether an object is still there.
Witness = Callable[[], object]


def _methods_of(kind: type) -> Iterator[FunctionType]:
    for member in tuple((native.own_dict(kind) or {}).values()):
        module = (native.own_dict(type(member)) or {}).get("__module__")
        name = _class_attribute(type(member), "__qualname__")
        attribute = type(module) is str and _DESCRIPTORS.get((module, name))
        if attribute and type(method := vars(member).get(attribute)) is FunctionType:
            yield method


class LazyAttributes:
    def __init__(self) -> None:
        self.methods: dict[Place, tuple[str, ref[type]]] = {}  # its dotted name, and its class
        # By a method and the identity of a class: that class, and its objects that have a result.
        self._old: dict[tuple[Place, int], tuple[ref[type], list[Witness]]] = {}
        self._new: dict[tuple[Place, int], tuple[ref[type], list[Witness]]] = {}

    def find(self, namespace: dict[str, Any], has_run: Callable[[Place], bool]) -> list[Place]:
        """Return the methods of a module's new classes, but for those that have objects already."""
        places = []
        for kind in tuple(namespace.values()):
            members = native.own_dict(kind) if issubclass(type(kind), type) else None
            if not members or members.get("__module__") is not namespace.get("__name__"):
                continue
            name = _class_attribute(kind, "__qualname__")
            for method in _methods_of(kind):
                found = native.place(method.__code__)
                is_in_place = method.__qualname__ == f"{name}.{method.__code__.co_name}"
                if not (found and is_in_place) or "<" in name:
                    continue
                if found[1:] in self.methods or not has_run(found[1:]):
                    dotted = f"{namespace['__name__']}.{method.__qualname__}"
                    self.methods[found[1:]] = dotted, ref(kind)
                    places.append(found[1:])
        return places

    def note_call(self, method: Place, owner: object, *, is_busy: bool) -> None:
        """The objects of a busy method are not told apart, and last as long as its class."""
        if method not in self.methods:
            return
        defining = self.methods[method][1]() if is_busy or owner is None else None
        kind = type(owner) if defining is None else defining
        is_weak = defining is None and _class_attribute(kind, "__weakrefoffset__")
        native.follow_class(kind)
        _, witnesses = self._new.setdefault((method, _identity(kind)), (ref(kind), []))
        witnesses.append(ref(owner if is_weak else kind))

    def note_touches(self) -> None:
        """Call this after see_classes()."""
        kinds = {key: each() for (_, key), (each, _) in (self._old | self._new).items()}
        touched = {key for key, kind in kinds.items() if kind is None or native.take_touch(kind)}
        for method, of_class in self._old:
            if of_class in touched:
                native.see("class", self.methods[method][0])
        while self._new:
            key, (kind, witnesses) = self._new.popitem()
            self._old[key] = kind, self._old.get(key, (kind, []))[1] + witnesses
        for key, (_, witnesses) in tuple(self._old.items()):
            while witnesses and witnesses[-1]() is None:
                witnesses.pop()
            if not witnesses:
                del self._old[key]
