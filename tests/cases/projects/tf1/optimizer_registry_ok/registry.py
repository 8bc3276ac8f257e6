_ITEMS = {}


def register(fn):
    _ITEMS[fn.__name__.replace("make_", "")] = fn
    return fn


def create(name, *args):
    return _ITEMS[name.lower()](*args)
