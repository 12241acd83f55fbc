"""Other systems' tools in terms of our operations, and plans as recipes for those systems."""

from .recipes import recipe

__all__ = ["recipe"]
