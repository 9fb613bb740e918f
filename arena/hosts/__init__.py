"""Where a component runs: in the worker, in its own process, in the sandbox, or as a program."""
