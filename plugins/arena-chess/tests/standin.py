"""A small UCI engine with faults to order. It mates in one, and else moves by a hash."""

import argparse
import itertools
import sys
import time
import zlib

import chess

OPTIONS = """\
option name Hash type spin default 16 min 1 max 64
option name Threads type spin default 1 min 1 max 8
option name Skill Level type spin default 20 min -20 max 20
option name UCI_LimitStrength type check default false
option name UCI_Elo type spin default 1500 min 1000 max 2000
option name UCI_Chess960 type check default false
option name Style type combo default Solid var Solid var Very Risky
option name Clear Hash type button
option name Motto type string default <empty>"""

parser = argparse.ArgumentParser()
parser.add_argument("--salt", default="")
parser.add_argument("--score", default="cp 0")
parser.add_argument("--sleep", type=float, default=0)
parser.add_argument("--nodes", type=int, help="report so many, whatever is asked")
parser.add_argument("--bestmove")
parser.add_argument("--from-ply", type=int, default=0, help="when the faults begin")
parser.add_argument("--die", action="store_true")
parser.add_argument("--die-at", help="the start of a FEN: it crashes in games from there")
parser.add_argument("--say", action="append", default=[], help="a line to write before its move")
parser.add_argument("--declare", action="append", default=[], help="one more line before uciok")
parser.add_argument("--endless", action="store_true", help="search on, whatever the limit")
parser.add_argument("--echo-to", help="a folder in which to keep the commands")
flags = parser.parse_args()


def mates(board, move):
    board.push(move)
    mate = board.is_checkmate()
    board.pop()
    return mate


def search(board, words):
    if flags.die_at and board.root().fen().startswith(flags.die_at):
        sys.exit("this position is too much for me")
    for step in itertools.count() if flags.endless else ():
        print(f"info nodes {step * 20_000}", flush=True)
        time.sleep(0.01)
    nodes = int(words[words.index("nodes") + 1]) if "nodes" in words else 1
    time.sleep(flags.sleep + nodes / 400_000)
    moves = sorted(board.legal_moves, key=chess.Move.uci)
    move = moves[zlib.crc32(f"{board.occupied}{flags.salt}".encode()) % len(moves)]
    if board.occupied.bit_count() < 10:
        move = next((each for each in moves if mates(board, each)), move)
    if len(board.move_stack) >= flags.from_ply:
        if flags.die:
            sys.exit("the hash table is on fire")
        nodes = flags.nodes or nodes
        move = move if flags.bestmove is None else flags.bestmove
    print(f"info depth 1 multipv 1 score {flags.score} nodes {nodes}")
    print("info depth 1 multipv 2 score cp -7777")
    print("info string nodes 999999999 score cp 5555")
    print(*flags.say, f"bestmove {move}", sep="\n")


chess960 = False
for line in sys.stdin:
    if flags.echo_to:
        with open(f"{flags.echo_to}/commands", "a") as log:  # noqa: PTH123
            log.write(line)
    match line.split():
        case ["uci"]:
            print("id name Stand-in", OPTIONS, *flags.declare, "uciok", sep="\n")
        case ["setoption", "name", "UCI_Chess960", "value", value]:
            chess960 = value == "true"
        case ["isready"]:
            print("readyok")
        case ["position", "fen", *rest]:
            board = chess.Board(" ".join(rest[:6]), chess960=chess960)
            for text in rest[7:]:
                board.push(chess.Move.from_uci(text))
        case ["go", *words]:
            search(board, words)
        case ["quit"]:
            break
    sys.stdout.flush()
