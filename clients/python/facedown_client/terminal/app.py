"""The screen and its keys."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from math import ceil
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, RichLog, Static

from facedown_api import v1 as pb
from facedown_client import narration
from facedown_client._errors import FacedownError, TurnOverError
from facedown_client._seat import AsyncSeat, MoveRequest
from facedown_client.terminal import drawing
from facedown_client.terminal.choosing import Chooser


class TableApp(App[FacedownError | None]):
    """Shows a match until the user quits. Its result is the error that ended it, if one did."""

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    #table, #own { border: round $primary; padding: 0 1; height: auto; }
    #own.yours { border: heavy $warning; }
    #own { min-height: 4; link-style: none; link-color: $text; }
    #centre { padding: 0 2; }
    #log { height: 1fr; padding: 0 2; background: $background; overflow-y: auto; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "cursor(-1)", show=False, priority=True),
        Binding("right", "cursor(1)", show=False, priority=True),
        Binding("space", "pick", show=False),
        Binding("enter", "send", show=False),
        Binding("p", "pass", show=False),
        Binding("c", "challenge", show=False),
        Binding("s", "start", "Start with bots"),
        Binding("q,ctrl+c", "quit", "Leave"),
    ]

    def __init__(
        self,
        updates: AsyncGenerator[pb.Update, None],
        server_time: Callable[[], datetime],
        seat: AsyncSeat | None = None,
        start: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        super().__init__()
        self.view = pb.MatchView()
        self.chooser: Chooser | None = None
        self._updates = updates
        self._server_time = server_time
        self._seat = seat
        self._start = start
        self._answered = 0
        self._table = Static(id="table", markup=False)
        self._centre = Static(id="centre", markup=False)
        self._moves = RichLog(id="log", wrap=True, min_width=20, max_lines=500)
        self._own = Static(id="own", markup=False)

    def compose(self) -> ComposeResult:
        self._own.display = self._seat is not None
        yield from (self._table, self._centre, self._moves, self._own, Footer())

    def on_mount(self) -> None:
        self.run_worker(self._follow())
        self.set_interval(0.2, self._draw_clock)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "start" or bool(self._start and self.view.status == pb.MATCH_STATUS_LOBBY)

    def action_cursor(self, by: int) -> None:
        if self.chooser:
            self.chooser.move(by)
            self._draw_own()

    def action_pick(self, index: int | None = None) -> None:
        if self.chooser:
            self._send(self.chooser.pick(index))

    def action_send(self) -> None:
        self._send(self.chooser.chosen() if self.chooser else None)

    def action_pass(self) -> None:
        self._send(self.chooser.only(pb.PassRequest) if self.chooser else None)

    def action_challenge(self) -> None:
        self._send(self.chooser.only(pb.ChallengeRequest) if self.chooser else None)

    def action_start(self) -> None:
        if self._start:
            self.run_worker(self._attempt(self._start()))

    def _send(self, request: MoveRequest | None) -> None:
        if request is not None and self._seat and self.chooser:
            self._answered, self.chooser = self.chooser.turn, None
            self.run_worker(self._attempt(self._seat.move(self._answered, request)))
        self._draw_own()

    async def _attempt(self, call: Awaitable[object]) -> None:
        try:
            with suppress(TurnOverError):
                await call
        except FacedownError as error:
            self._moves.write(Text(narration.plain(error.message), "bold red"))
            self._answered = 0
            self._show(self.view)

    async def _follow(self) -> None:
        try:
            async with aclosing(self._updates) as updates:
                async for update in updates:
                    for line in narration.narrate(update):
                        self._moves.write(line)
                    self._show(update.view)
        except FacedownError as error:
            self.exit(error)

    def _show(self, view: pb.MatchView) -> None:
        changed_status, self.view = view.status != self.view.status, view
        if not view.you.HasField("prompt") or view.turn == self._answered:
            self.chooser = None
        elif not self.chooser or self.chooser.turn != view.turn:
            self.chooser = Chooser(view)
        in_lobby = view.status == pb.MATCH_STATUS_LOBBY
        code = self._seat.join_code if self._seat and in_lobby else ""
        title = f"Join code {code}" if code else f"Match {view.match_id}"
        self._table.border_title = Text(narration.plain(title))
        self._table.update(drawing.seats(view))
        self._centre.update(drawing.centre(view))
        self._draw_own()
        if changed_status:
            self.refresh_bindings()

    def _draw_own(self) -> None:
        chooser, hand = self.chooser, drawing.hand(self.view)
        self._own.set_class(chooser is not None, "yours")
        self._own.border_title = Text(f"Your turn: {chooser.advice}" if chooser else "")
        if chooser is None:
            self._own.update(hand)
        elif pb.COMMAND_PLAY in self.view.you.prompt.commands:
            self._own.update(chooser.row())
        else:
            self._own.update(Text("\n").join([hand, chooser.row()]))
        self._draw_clock()

    def _draw_clock(self) -> None:
        left = ""
        if self.view.HasField("turn_deadline"):
            remaining = self.view.turn_deadline.ToDatetime(UTC) - self._server_time()
            left = f"{max(ceil(remaining.total_seconds()), 0)} s"
        self._table.border_subtitle = Text(left)
        self._own.border_subtitle = Text(left if self.chooser else "")
