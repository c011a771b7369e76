"""An `exec:` subject: a port of Prince of Persia that implements only the game timer.

popdiff check --subject "exec:python3 clock.py"
"""

import sys

FRAMES_PER_MINUTE = 719
RESTART_KEY = 0x20


class Game:
    """Replace this class with your port."""

    FIELDS = "current_level rem_min rem_tick"
    # The timer stops when the kid dies and on the last levels. This port implements neither case.
    LACKS = "deaths levels story options saves"

    def __init__(self, level_number: int, level: bytes, seed: int) -> None:
        self.level_number, self.level, self.seed = level_number, level, seed
        self.minutes, self.ticks = 60, FRAMES_PER_MINUTE

    def step(self, keys: int) -> bool:
        """Advances one frame with the key bits `keys`. Returns False if the game has ended."""
        if not keys & RESTART_KEY:
            self.ticks -= 1
            if self.ticks == 0:
                self.minutes, self.ticks = self.minutes - 1, FRAMES_PER_MINUTE
        return self.minutes > 0

    def format_row(self) -> str:
        return f"{self.level_number} {self.minutes} {self.ticks}\n"


def run_game(game: Game, key_sequence: bytes) -> None:
    """Prints the initial row, one row per byte of `key_sequence` until the game ends, and `end`."""
    sys.stdout.write(game.format_row())
    for keys in key_sequence:
        if not game.step(keys):
            break
        sys.stdout.write(game.format_row())
    print("end", flush=True)


def main() -> None:
    print("popdiff 1", f"fields {Game.FIELDS}", f"lacks {Game.LACKS}", "ready", sep="\n", flush=True)
    levels: dict[int, bytes] = {}
    level_number = seed = 0
    for line in sys.stdin:
        match line.split():
            case ["level", first, last, *hex_chunks]:
                levels |= dict.fromkeys(range(int(first), int(last) + 1), bytes.fromhex("".join(hex_chunks)))
            case ["start", level_text, seed_text, *_]:
                level_number, seed = int(level_text), int(seed_text)
            case ["keys", *hex_chunks]:
                run_game(Game(level_number, levels[level_number], seed), bytes.fromhex("".join(hex_chunks)))


if __name__ == "__main__":
    main()
