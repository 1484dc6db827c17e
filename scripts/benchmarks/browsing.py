"""dirbrowse on a pseudo-terminal, from each key to the finished screen."""

import fcntl
import os
import pty
import random
import re
import select
import signal
import struct
import sys
import termios
import time
from pathlib import Path

from .measure import Table
from .questions import spread
from .site import Site

WIDTH, HEIGHT = 80, 24
KEYS = {"Enter": "\r", "Esc": "\x1b", "Tab": "\t", "Left": "\x1b[D", "Down": "\x1b[B"}
# Every view of the top, which is the most work.
TOUR = "Tab Tab Tab Tab Tab Tab Tab p p"
# Going down is the likeliest, or the walk would stay at the top.
STEPS = ["1 Enter"] * 4 + ["Down Down Enter", "Left", "Esc", *"234567pt+-sa"]
END_OF_DRAWING = b"\x1b[?25l"
CONTROL_OR_TEXT = re.compile(r"\x1b\[([0-9;?]*)([A-Za-z])|([^\x1b]+)")


class Terminal:
    """A program, and as much of a terminal as it takes to read its screen."""

    def __init__(self, command: list[str]) -> None:
        self.cells = [[" "] * WIDTH for _ in range(HEIGHT)]
        self.row, self.column, self.unread = 0, 0, b""
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", HEIGHT, WIDTH, 0, 0))
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm"})

    def line(self, row: int) -> str:
        return "".join(self.cells[row])

    def take_drawing(self) -> None:
        while END_OF_DRAWING not in self.unread:
            try:
                self.unread += os.read(self.master, 1 << 16)
            except OSError:
                sys.exit(f"bench: dirbrowse ended early: {self.unread[-300:]!r}")
        drawing, _, self.unread = self.unread.partition(END_OF_DRAWING)
        for numbers, command, text in CONTROL_OR_TEXT.findall(drawing.decode(errors="replace")):
            if command == "H" and numbers:
                self.row, self.column = (int(number) - 1 for number in numbers.split(";"))
            for character in text[: WIDTH - self.column]:
                self.cells[self.row][self.column] = character
                self.column += 1

    def wait_for_screen(self) -> None:
        self.take_drawing()
        while not self.line(0).strip() or "working..." in self.line(-1):
            self.take_drawing()
        if self.line(2).startswith("INCOMPLETE"):
            sys.exit(f"bench: dirbrowse: {self.line(2)}")

    def press(self, key: str) -> float:
        # A drawing from before the key must not pass for its answer.
        while self.unread or select.select([self.master], [], [], 0.01)[0]:
            self.take_drawing()
        start = time.perf_counter()
        os.write(self.master, KEYS.get(key, key).encode())
        self.wait_for_screen()
        return time.perf_counter() - start

    def end(self) -> float:
        """Gives its peak MB."""
        peak_kb = int(Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        return peak_kb * 1024 / 1e6


def keys(site: Site) -> Table:
    one_pass, start = site.one_pass, time.perf_counter()
    terminal = Terminal(["dirbrowse", site.scan()])
    terminal.wait_for_screen()
    first_screen, presses = time.perf_counter() - start, []
    for key in " ".join([TOUR, *random.Random(site.seed).choices(STEPS, k=80)]).split():
        seconds = terminal.press(key)
        view = re.search(r"\[(.+?)\]", terminal.line(1))
        place = f"{view[1] if view else key} in {terminal.line(0).split()[0]}"
        print(f"{seconds:9.3f} s  {key:6}{place}", file=sys.stderr)
        # A key that only moves the cursor would flatter the median.
        if key != "Down":
            presses.append((seconds, place))
    table = Table(f"dirbrowse, {len(presses)} keys, {site.name}", "s", "passes")
    for label, seconds in {"first screen": first_screen, **spread([each for each, _ in presses])}.items():
        table.add(label, seconds, seconds / one_pass)
    table.notes.append(f"It takes {terminal.end():,.0f} MB. The worst is {max(presses)[1]}")
    return table
