"""One life of `facedown dev`'s server: it loads the game, plays the moves again, and serves."""

import logging
import sys
import tomllib
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import EntryPoint
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import uvicorn
from google.protobuf.any_pb2 import Any as Packed
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route

from facedown.authoring.messages import CannotGenerate, generate
from facedown.authoring.script import Move, Script
from facedown.core import codec
from facedown.host import Host, engine_of
from facedown.kit import Game, Refusal
from facedown.kit.refusal import counted
from facedown.match.envelope import options_for
from facedown.match.instants import duration
from facedown.match.options import usual_seats
from facedown.match.registry import installed, preset_named
from facedown.runtime.tasks import HostTasks
from facedown.server.http.site import asgi
from facedown_api import v1 as pb
from facedown_client import FacedownError, set_options
from facedown_store import Store

_APP = "dev"
_FAULT = "The game failed, and the terminal says where."
_PAGE = Path(__file__).with_name("bench.html")


class Setting(NamedTuple):
    project: Path
    script: Path
    port: int
    seats: int | None
    preset: str
    rules: dict[str, object]


def entry_point_of(project: Path) -> EntryPoint:
    """The first game in its pyproject.toml. Raises LookupError if there is none."""
    declared = tomllib.loads((project / "pyproject.toml").read_text("utf-8-sig"))
    games = declared["project"]["entry-points"]["facedown.games"]
    name = [*games][0]  # noqa: RUF015 - an IndexError is wanted
    return EntryPoint(name, games[name], "facedown.games")


def serve(setting: Setting) -> None:
    """A fault in the game is shown whole, and ends only this life."""
    sys.path.insert(0, str(setting.project))
    sys.dont_write_bytecode = True  # Two saves within a second would look alike to Python's cache.
    logging.getLogger("facedown").addHandler(_WholeFaults(logging.ERROR))
    try:
        generate(setting.project)
        game = entry_point_of(setting.project).load()
        seats = setting.seats or usual_seats(game)
        own = set_options(preset_named(game, setting.preset, seats), setting.rules)
    except (CannotGenerate, Refusal, FacedownError) as error:
        sys.exit(str(error))
    with installed(game):
        app = _Bench(game, options_for(game.name, seats, own), setting.script).app()
        flags: dict[str, Any] = {"ws_per_message_deflate": False, "timeout_graceful_shutdown": 0}
        uvicorn.run(app, port=setting.port, log_level="critical", **flags)


class _WholeFaults(logging.Handler):
    """A server hides an exception's text, which may quote a secret. An author needs it."""

    def emit(self, record: logging.LogRecord) -> None:
        traceback.print_exc()


class _Bench:
    def __init__(self, game: Game[Any], options: pb.MatchOptions, script: Path) -> None:
        for clock in (options.play_time, options.respond_time, options.match_time):
            clock.CopyFrom(duration(0))
        self._game, self._options, self._file = game, options, script
        self._host = Host.open(f"sqlite:///{mkdtemp(dir=script.parent)}/dev.db", rate_limits=False)
        self._table: dict[str, Any] = {}
        self._replayed_to = 0

    def app(self) -> Starlette:
        @asynccontextmanager
        async def lifespan(app: Starlette) -> AsyncIterator[None]:
            async with self._host:
                await self._play(Script.read(self._file))
                yield

        routes = [
            Route("/", lambda request: FileResponse(_PAGE)),
            Route("/table", self._show),
            Route("/deal", self._deal, methods=["POST"]),
            Route("/undo", self._undo, methods=["POST"]),
            Mount("/facedown", asgi(self._host)),
        ]
        local = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        return Starlette(routes=routes, lifespan=lifespan, middleware=[local])

    async def _show(self, request: Request) -> Response:
        """The page asks twice a second. The old script stands until a new move is made."""
        if len(moves := await self._moves()) > self._replayed_to:
            Script(self._seed, moves).write(self._file)
        return JSONResponse(self._table)

    async def _deal(self, request: Request) -> Response:
        return await self._start_again(Script.fresh())

    async def _undo(self, request: Request) -> Response:
        return await self._start_again(Script(self._seed, (await self._moves())[:-1]))

    async def _start_again(self, script: Script) -> Response:
        script.write(self._file)
        await self._play(script)
        return JSONResponse(self._table)

    async def _play(self, script: Script) -> None:
        self._seed, players = script.seed, [pb.Player()] * self._options.seats
        asked = pb.CreateMatchRequest(
            options=self._options, players=players, seed=script.seed.encode()
        )
        try:
            made = await self._host.create_match(asked, app=_APP)
        except Refusal as why:
            news = f"The match cannot begin. {_FAULT if why.reason == 'INTERNAL' else why}"
            self._table = {"title": self._game.title, "news": news}
            return
        tokens, view, news = [each.token for each in made.seat_tokens], made.view, ""
        for number, move in enumerate(script.moves, 1):
            action = Packed(type_url=move.type_url, value=bytes.fromhex(move.value))
            act = pb.ActRequest(match_id=view.match_id, turn=view.turn or 1, action=action)
            try:
                await self._host.act(act, token=tokens[move.seat - 1])
            except Refusal as why:
                which = f"Move {number} of {len(script.moves)}"
                news = f"{which} is no longer legal. {why}"
                if why.reason == "INTERNAL":
                    news = f"{which} was not made. {_FAULT}"
                break
            await engine_of(self._host)[HostTasks].idle()  # A sealed turn ends after its answer.
            view = (await self._host.get_match(pb.GetMatchRequest(match_id=view.match_id))).view
        self._table = {"title": self._game.title, "match": view.match_id, "tokens": tokens}
        self._table["news"] = (
            news or f"Loaded, with {counted(len(script.moves), 'move')} played again."
        )
        self._replayed_to = len(await self._moves())
        print(self._table["news"], flush=True)

    async def _moves(self) -> list[Move]:
        stored = await engine_of(self._host)[Store].read(self._table.get("match", ""))
        return [
            Move(event.move.seat, secret.action.type_url, secret.action.value.hex())
            for event in codec.parsed(stored)
            for secret in event.secrets
            if secret.HasField("action")
        ]
