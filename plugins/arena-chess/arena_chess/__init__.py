"""Chess and UCI engines for Arena. `Position`, what a policy sees, is the whole public API."""

from arena_chess.position import Position

__all__ = ["Position"]
