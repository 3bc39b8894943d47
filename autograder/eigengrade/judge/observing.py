"""Packing what a test hands to `observe`. Pickles only ever travel this way, from the judge to the sandbox."""

import io
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import cloudpickle


class NotObservable(Exception):
    pass


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, answers: dict[str, Any], secret_modules: set[str]) -> None:
        super().__init__(file)
        self.has_answer = False
        self._answers, self._secret_modules = {id(value): name for name, value in answers.items()}, secret_modules

    def persistent_id(self, value: Any) -> str | None:
        """An answer travels as its name, and is the real object again on the other side."""
        self.has_answer |= id(value) in self._answers
        is_shared = value is None or isinstance(value, int | str)  # Python keeps one copy of small ones
        return None if is_shared else self._answers.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        if home == "reference" or isinstance(value, ModuleType) and home in self._secret_modules:
            raise NotObservable(f"the function given to observe uses {home}, which must stay out of the sandbox")
        return super().reducer_override(value)


def pack(
    function: Callable[..., Any], arguments: tuple[Any, ...], answers: dict[str, Any], secret_modules: set[str]
) -> bytes | None:
    """None if nothing of the student's is involved, as when the same function is tried on the reference."""
    if any(getattr(value, "__module__", None) == "reference" for value in arguments):
        if any(value is answer for value in arguments for answer in answers.values() if not isinstance(answer, int)):
            raise NotObservable("observe was given both an answer and the reference. Observe each by itself")
        return None
    helpers = [sys.modules[name] for name in secret_modules - {"reference"} if name in sys.modules]
    packer = _Packer(file := io.BytesIO(), answers, secret_modules)
    for helper in helpers:  # the sandbox cannot import these
        cloudpickle.register_pickle_by_value(helper)
    try:
        packer.dump((function, arguments))
    finally:
        for helper in helpers:
            cloudpickle.unregister_pickle_by_value(helper)
    if not packer.has_answer:
        raise NotObservable("observe needs an answer among its arguments. On other values, call the function yourself")
    return file.getvalue()
