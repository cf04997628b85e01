"""A crawl from the command line."""

import asyncio
import logging
import select
import sys
from time import monotonic

from katanapy.cli.closing import closing_lines
from katanapy.cli.progress import Progress
from katanapy.cli.terminal import WIPE_LINE, Terminal, is_terminal, wants_colour
from katanapy.engine.outlet import Outlet
from katanapy.engine.standalone import StandaloneCrawl
from katanapy.errors import ExitStatus
from katanapy.formats.lines import line_format
from katanapy.formats.printable import printable
from katanapy.options import Options

_TICK_SECONDS = 0.2


def crawl(options: Options) -> ExitStatus:
    started = monotonic()
    terminal = Terminal(options)
    logging.root.addHandler(terminal)
    logging.root.setLevel(logging.DEBUG if options.debug else logging.INFO)
    if options.tls_impersonate and not options.uses_browser:
        logging.warning("-tlsi has no effect; -hl gives a real browser's TLS handshake")
    command = _CommandCrawl(options, terminal)
    try:
        status = command.execute()
    finally:
        terminal.draw("")
        terminal.flush()
    # When nothing at all was reached, the error has said everything.
    has_news = command.started and (status is not ExitStatus.FAILED or command.run.tally[None])
    if has_news and not (options.silent or command.reader_left):
        for line in closing_lines(command, monotonic() - started):
            terminal.say(printable(line))
        terminal.flush()
    return status


class _CommandCrawl(StandaloneCrawl):
    def __init__(self, options: Options, terminal: Terminal) -> None:
        stdout = sys.stdout.fileno()
        shares_screen = terminal.is_live and is_terminal(stdout)
        outlet = Outlet(stdout, prefix=WIPE_LINE.encode() * shares_screen)
        encode = line_format(options, colour=wants_colour(stdout, options))
        super().__init__(options, outlet, encode)
        self._terminal = terminal

    def open_spider(self) -> None:
        super().open_spider()
        self._terminal.mask = self.run.masker.text
        self._terminal.in_background = True
        self._progress = Progress(self.run) if self._terminal.is_live else None
        self._hangup = select.poll()
        self._hangup.register(self.outlet.descriptor, 0)
        self._tick()

    def _tick(self) -> None:
        # Behind a strict filter, the next write may be hours away.
        if not self.run.interrupted and self._pipe_is_closed():
            self.lose_reader()
        if self._progress:
            self._terminal.draw(self._progress.line())
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _pipe_is_closed(self) -> bool:
        return any(events & (select.POLLERR | select.POLLHUP) for _, events in self._hangup.poll(0))

    def close_spider(self) -> None:
        if self.started:
            self._timer.cancel()
            self._terminal.draw("")
