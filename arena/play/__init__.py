"""One game: the episode, the referee, its record, and the audits of a policy."""
