"""The screen and its keys."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.widgets import Footer, Input, Static

from facedown.match.envelope import envelope_type, name_of_game
from facedown.match.narration import plain, said, sentences
from facedown.match.talk import LONGEST_MESSAGE
from facedown.terminal import clocks, drawing
from facedown.terminal.choosing import Chooser
from facedown.terminal.log import Log
from facedown.terminal.menu import Menu
from facedown.terminal.narration import coloured, narrate
from facedown.terminal.talk import Talk
from facedown_api import v1 as pb
from facedown_client import AsyncSeat, FacedownError, MoveRequest, TurnOverError


class TableApp(App[FacedownError | None]):
    """Shows a match until the user quits. Its result is the error that ended it, if one did."""

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    #table, #own { border: round $primary; padding: 0 1; height: auto; }
    #own.yours { border: heavy $warning; }
    #own { min-height: 4; }
    #line { height: 2; border: none; border-top: solid $primary; padding: 0 2; }
    #choices { link-style: none; link-color: $text; }
    #top, VerticalScroll { height: auto; scrollbar-size-vertical: 1; }
    #log { height: 1fr; padding: 0 2; background: $background; overflow-y: auto; }

    /* A game's text has any length, and must never push its choices off the screen. */
    #top { layout: horizontal; }
    #table { width: auto; min-width: 32; max-width: 60%; max-height: 50vh; }
    #centre { width: 1fr; max-height: 42vh; padding: 0 1; }
    #hand { max-height: 17vh; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "cursor(-1)", show=False, priority=True),
        Binding("right", "cursor(1)", show=False, priority=True),
        Binding("up", "rows(-1)", show=False, priority=True),
        Binding("down", "rows(1)", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("space", "pick", show=False),
        Binding("enter", "send", show=False),
        Binding("p", "pass", show=False),
        Binding("c", "challenge", show=False),
        Binding("s", "start", "Start with bots"),
        Binding("tab", "talk", "Talk", priority=True),
        Binding("q", "leave", show=False),
        Binding("ctrl+c", "quit", "Leave", priority=True),
    ]

    def __init__(
        self,
        updates: AsyncGenerator[pb.Update, None],
        server_time: Callable[[], datetime],
        seat: AsyncSeat | None = None,
        start: Callable[[], Awaitable[object]] | None = None,
        game: pb.GameInfo | None = None,
        talk: Talk | None = None,
    ) -> None:
        super().__init__()
        self.view = pb.MatchView()
        self.chooser: Chooser | Menu | None = None
        self._updates = updates
        self._server_time = server_time
        self._seat = seat
        self._start = start
        self._game = game or pb.GameInfo()
        self._talk = talk
        self._line = Input(id="line", max_length=LONGEST_MESSAGE, disabled=True)
        self._channel = ""
        self._answered = 0
        self._table = Static(id="table", markup=False)
        self._centre = Static(markup=False)
        self._moves = Log()
        self._hand = Static(markup=False)
        self._choices = Static(id="choices", markup=False)
        self._own = Container(VerticalScroll(self._hand, id="hand"), self._choices, id="own")

    def compose(self) -> ComposeResult:
        self._own.display = self._seat is not None
        yield Container(self._table, VerticalScroll(self._centre, id="centre"), id="top")
        self._line.display = False
        yield from (self._moves, self._line, self._own, Footer())

    def on_mount(self) -> None:
        for sentence in sentences([self._game.description]):
            self._moves.add(Text(sentence))
        self.run_worker(self._follow())
        if self._talk:
            self.run_worker(self._listen(self._talk))
        self.set_interval(0.2, self._draw_clock)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_own)

    def on_key(self, event: events.Key) -> None:
        if self._line.display and event.key == "escape":
            self.action_talk()
        elif isinstance(self.chooser, Menu) and not self._line.display:
            self._search(self.chooser, event)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._talk and (typed := event.value.strip()):
            self.run_worker(self._attempt(self._say(self._talk, typed, self._channel)))
        self._line.clear()

    def _search(self, menu: Menu, event: events.Key) -> None:
        if event.is_printable:
            menu.search(f"{menu.typed}{event.character}".lstrip())
        elif event.key == "backspace":
            menu.search(menu.typed[:-1])
        elif event.key == "escape":
            menu.back()
        else:
            return
        event.prevent_default()
        self._draw_own()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "talk":
            return bool(self._talk and self._seat)
        if self._line.display:  # No key may move while its player is typing.
            return action == "quit"
        if action == "start":
            return bool(self._start and 0 < self.view.host_seat == self.view.you.seat)
        if action == "leave":
            # Not even between turns: a time-out can end one in the middle of a word.
            has_menus = pb.ActRequest in envelope_type(name_of_game(self.view.options)).requests
            may_type = self._seat and has_menus and self.view.turn
            return not may_type
        return True

    def action_talk(self) -> None:
        line = self._line
        line.display, line.disabled = not line.display, line.display
        self.set_focus(line if line.display else None)
        self.refresh_bindings()

    def action_leave(self) -> None:
        self.exit()

    def action_cursor(self, by: int) -> None:
        if self.chooser:
            self.chooser.move(by)
            self._draw_own()

    def action_rows(self, by: int) -> None:
        if self.chooser:
            self.chooser.move_rows(by)
            self._draw_own()

    def action_page(self, by: int) -> None:
        for text in self.query(VerticalScroll):
            text.scroll_relative(y=by * text.size.height, animate=False)

    def action_pick(self, index: int | None = None) -> None:
        if self.chooser:
            self._send(self.chooser.pick(index))

    def action_send(self) -> None:
        self._send(self.chooser.chosen() if self.chooser else None)

    def action_pass(self) -> None:
        if isinstance(self.chooser, Chooser):
            self._send(self.chooser.only(pb.PassRequest))

    def action_challenge(self) -> None:
        if isinstance(self.chooser, Chooser):
            self._send(self.chooser.only(pb.ChallengeRequest))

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
            self._moves.add(Text(plain(error.message), "bold red"))
            self._answered = 0
            self._show(self.view)

    async def _say(self, talk: Talk, typed: str, channel: str) -> None:
        if answer := await talk.send(typed, channel, self.view):
            self._moves.add(Text(answer, "dim"))

    async def _listen(self, talk: Talk) -> None:
        with suppress(FacedownError):  # The match's own stream meets the same, and tells of it.
            async for news in talk.news:
                for message in talk.heard(news):
                    self._moves.add(coloured(said(message), self.view), message.message_id)
                if news.removed_message_ids:
                    self._moves.withdraw(news.removed_message_ids)
                self._draw_clock()

    async def _follow(self) -> None:
        try:
            async with aclosing(self._updates) as updates:
                async for update in updates:
                    first = not self.view.version
                    for line in narrate(update, title=self._game.title, first=first):
                        self._moves.add(line)
                    if not update.events:  # The turns may have gone back.
                        self._answered, self.chooser = 0, None
                    self._show(update.view)
        except FacedownError as error:
            self.exit(error)

    def _show(self, view: pb.MatchView) -> None:
        changed_status, self.view = view.status != self.view.status, view
        if view.sealed and not view.you.HasField("prompt"):
            self._answered = view.turn
        if not view.you.HasField("prompt") or view.turn == self._answered:
            self.chooser = None
        elif not self.chooser or self.chooser.turn != view.turn:
            self.chooser = Menu(view) if view.you.prompt.actions else Chooser(view)
        in_lobby = view.status == pb.MATCH_STATUS_LOBBY
        code = self._seat.join_code if self._seat and in_lobby else ""
        title = f"Join code {code}" if code else f"Match {view.match_id}"
        self._table.border_title = Text(plain(title))
        self._centre.update(drawing.centre(view))
        self._draw_own()
        # The choices may have taken rows from the log, and its latest lines matter most.
        self._moves.scroll_end(animate=False)
        if changed_status:
            self.refresh_bindings()

    def _draw_own(self) -> None:
        chooser, hand = self.chooser, drawing.hand(self.view)
        self._own.set_class(chooser is not None, "yours")
        self._own.border_title = Text(f"Your turn: {chooser.advice}" if chooser else "")
        # The cards to pick from are the hand, so it is not shown twice.
        picking = chooser is not None and pb.COMMAND_PLAY in self.view.you.prompt.commands
        self._hand.display = bool(hand) and not picking
        self._hand.update(hand)
        self._choices.display = chooser is not None
        if isinstance(chooser, Menu):
            self._choices.update(chooser.window(self.size.width - self._own.gutter.width))
        elif chooser:
            self._choices.update(chooser.row())
        self._draw_clock()

    def _draw_clock(self) -> None:
        now, present = self._server_time(), self._talk.latest if self._talk else None
        if self._talk and not self._line.value:  # What was begun for the wolves stays theirs.
            self._channel = next(iter(self.view.you.channels.names), "")
            self._line.placeholder = self._talk.hint(self.view)
            self._line.border_title = Text(
                f"To {plain(self._channel) or 'the table'}. Esc goes back to the game"
            )
        left = clocks.of_the_turn(self.view, now)
        self._table.update(drawing.seats(self.view, clocks.banks(self.view, now), present))
        self._table.border_subtitle = Text(left)
        self._own.border_subtitle = Text(left if self.chooser else "")
