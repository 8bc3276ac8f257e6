import contextlib
import functools

_STACK = [{}]


@contextlib.contextmanager
def defaults(**kwargs):
    _STACK.append(dict(_STACK[-1], **kwargs))
    try:
        yield
    finally:
        _STACK.pop()


def scoped(fn):
    @functools.wraps(fn)
    def call(*args, **kwargs):
        return fn(*args, **dict(_STACK[-1], **kwargs))

    return call
