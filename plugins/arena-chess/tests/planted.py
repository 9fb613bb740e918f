"""A UCI engine with eight options, which wins more of its games as White the nearer they are to a
planted optimum. It plays one move, and then both sides' scores have the game adjudicated.
"""

import math
import sys
import zlib

OPTIMUM = dict(zip("ABCDEFGH", (20, 75, 35, 80, 30, 65, 25, 70), strict=True))

if __name__ == "__main__":
    values, position = dict.fromkeys(OPTIMUM, 50), ""
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                for name in OPTIMUM:
                    print(f"option name {name} type spin default 50 min 0 max 100")
                print("uciok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", name, "value", value]:
                values[name] = int(value)
            case ["position", *_]:
                position = line
            case ["go", *_] if "moves" in position:
                print("info depth 1 score cp -900\nbestmove h8g8")
            case ["go", *_]:
                strength = math.exp(-((math.dist(values.values(), OPTIMUM.values()) / 70) ** 2))
                wins = zlib.crc32(position.encode()) / 2**32 < strength
                print(f"info depth 1 score cp {900 * wins}\nbestmove a1b1")
            case ["quit"]:
                break
        sys.stdout.flush()
