"""Chess and UCI engines for Arena. A policy sees an `arena_chess.position.Position`."""
