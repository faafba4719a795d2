"""Qibo's back end, which `qibo.set_backend("paddle_like")` selects."""

from ._backend import Backend, MetaBackend

__all__ = ["Backend", "MetaBackend"]
