"""A cache for methods that, unlike `functools.cache`, does not keep their objects alive."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """Cache a method's answers on its object, so that they are freed with it."""

    @wraps(method)
    def answer(self: object, *arguments: object) -> object:
        answers = vars(self).setdefault("_answers", {})
        if (key := (method, arguments)) not in answers:
            answers[key] = method(self, *arguments)
        return answers[key]

    return cast(Method, answer)
