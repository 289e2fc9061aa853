"""What the HTTP port answers."""

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from facedown.host.engine import Engine
from facedown.server.metrics import Metrics


def site(engine: Engine, metrics: Metrics | None) -> Starlette:
    async def liveness(request: Request) -> Response:
        return PlainTextResponse("alive\n")

    async def readiness(request: Request) -> Response:
        if engine.service.chores.closing:
            return PlainTextResponse("stopping\n", 503)
        if not engine.pulse.up:
            return PlainTextResponse("the database cannot be reached\n", 503)
        return PlainTextResponse("ready\n")

    routes = [Route("/livez", liveness), Route("/readyz", readiness)]
    if metrics:

        async def figures(request: Request) -> Response:
            return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

        routes.append(Route("/metrics", figures))
    return Starlette(routes=routes)
