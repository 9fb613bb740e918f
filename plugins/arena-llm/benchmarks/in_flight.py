"""256 games in flight, against a server on this machine that takes a second for each reply.

It prints the wall time of the whole command against the ideal, and the peak memory of all Arena's
processes. Every game has the same number of replies, so the ideal is that many seconds.
"""

import argparse
import asyncio
import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

_CHOICE = {"message": {"content": "Move: 0"}, "finish_reason": "stop"}
_BODY = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 9, "completion_tokens": 3}})
_ANSWER = f"HTTP/1.1 200 OK\r\nContent-Length: {len(_BODY)}\r\n\r\n{_BODY}".encode()
_GAME = """
from types import SimpleNamespace

class Episode:
    def __init__(self, seed):
        self.seed, self.moves, self.seat, self.end, self.score = seed, 0, 0, None, seed %% 2
        self.opening = str(seed)

    def observe(self):
        return SimpleNamespace(legal=(0, 1, 2), board=[self.seed + self.moves] * 60)

    def play(self, action):
        self.moves, self.seat = self.moves + 1, 1 - self.seat
        self.end = "done" if self.moves == %d else None

class Game:
    seats = 2

    def start(self, seed):
        return Episode(seed)
"""


async def _serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with (
        contextlib.suppress(asyncio.IncompleteReadError, ConnectionError),
        contextlib.closing(writer),
    ):
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            await asyncio.sleep(1)
            writer.write(_ANSWER)


def _megabytes(root: psutil.Process) -> float:
    """Proportional set sizes, so that pages which forks share count once."""
    with contextlib.suppress(psutil.Error):
        family = [root, *root.children(recursive=True)]
        return sum(each.memory_full_info().pss for each in family) / 2**20
    return 0


async def main(games: int, replies: int, folder: str) -> None:
    async with await asyncio.start_server(_serve, "127.0.0.1", 0, backlog=4096) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        words = ["match", *(f'llm(model="{it}", base_url="{url}")' for it in "ab")]
        words += ["--game", "game.py", "--seeds", f"0:{games // 2}", "--concurrency", str(games)]
        started, peak = time.perf_counter(), 0.0
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-m",
            "arena",
            *words,
            "--json",
            cwd=folder,
            stdout=asyncio.subprocess.PIPE,
        )
        root, output = psutil.Process(process.pid), asyncio.create_task(process.communicate())
        while not (await asyncio.wait([output], timeout=0.5))[0]:
            peak = max(peak, await asyncio.to_thread(_megabytes, root))
        seconds, result = time.perf_counter() - started, json.loads(output.result()[0])
    assert result["pairs"] == games // 2 and result["candidate"]["mean_moves"] == replies
    print(f"{seconds:.1f} s for an ideal of {replies} s: {seconds / replies:.2f}. {peak:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--replies", type=int, default=40, help="in each game")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "game.py").write_text(_GAME % given.replies)
        asyncio.run(main(given.games, given.replies, scratch))
