"""Takes submissions over HTTP. Each loads users' code, and so has a process of its own."""

from __future__ import annotations

import asyncio
import sys

import msgspec
from msgspec.structs import replace

from arena.api.submissions import Submission, Submitted
from arena.errors import InputError
from arena.store.documents import from_json, to_json

MOST_WAITING = 16
_AT_ONCE = 2
_REFUSED = 2


class Busy(InputError):
    """The same request may succeed later."""


class Intake:
    def __init__(self, db: str) -> None:
        self._db, self._turns, self._waiting = db, asyncio.Semaphore(_AT_ONCE), 0

    async def submit(self, submission: Submission, folder: str, replacing: int = 0) -> Submitted:
        submission.flags()
        if self._waiting >= MOST_WAITING:
            raise Busy(f"{MOST_WAITING} submissions are being checked already. Try again soon.")
        self._waiting += 1
        try:
            async with self._turns:
                own = replace(submission, options=submission.options | {"db": self._db})
                return await _in_new_process(own, folder, replacing)
        finally:
            self._waiting -= 1


async def _in_new_process(submission: Submission, folder: str, replacing: int) -> Submitted:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-Pm", __name__, str(replacing), stdin=pipe, stdout=pipe, cwd=folder
    )
    output, _ = await process.communicate(to_json(submission).encode())
    if process.returncode == _REFUSED:
        raise InputError(output.decode())
    if process.returncode:
        raise RuntimeError(f"checking a submission ended with status {process.returncode}")
    return msgspec.json.decode(output, type=Submitted)


def _main() -> int:
    from arena.api.queue import submit
    from arena.plugin.registry import stdout_to_stderr

    notes: list[str] = []
    try:
        with stdout_to_stderr():
            submission = from_json(sys.stdin.read(), Submission)
            submitted = submit(submission, notes.append, replacing=int(sys.argv[1]))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode(errors="backslashreplace"))
        return _REFUSED
    notes = [each.encode(errors="backslashreplace").decode() for each in notes]
    sys.stdout.buffer.write(msgspec.json.encode(replace(submitted, notes=notes)))
    return 0


if __name__ == "__main__":
    sys.exit(_main())
