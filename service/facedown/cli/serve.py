"""`facedown serve`."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer
from loky import cpu_count  # type: ignore[import-untyped]

from facedown.access.limits import Limits
from facedown.cli import options
from facedown.cli.console import one_line_errors
from facedown.match.instants import DAY
from facedown.server.addresses import Address
from facedown.server.http.origins import origins_in
from facedown.server.process.logs import log_to_stderr
from facedown.server.process.main import Settings, serve_until_stopped
from facedown.server.process.workers import serve_with_workers
from facedown.server.server import Running
from facedown.server.tls import Tls
from facedown_store import CONNECTIONS, FEWEST_CONNECTIONS, Store, StoreError

MOST_WORKERS = 256
_LOG_LEVELS = {"info": "info", "warning": "warning", "warn": "warning", "error": "error"}
_HAS_TLS = {"http": False, "grpc": False, "https": True, "grpcs": True}


def _flag(name: str, meaning: str, **more: Any) -> Any:
    """Every flag has a variable of the same name."""
    return typer.Option(envvar=f"FACEDOWN_{name}", help=meaning, **more)


def serve(
    database: options.Database = None,
    database_connections: Annotated[
        int,
        _flag(
            "DATABASE_CONNECTIONS",
            "The most connections to Postgres, of all kinds.",
            min=FEWEST_CONNECTIONS,
        ),
    ] = CONNECTIONS,
    grpc: Annotated[
        str, _flag("GRPC", "Where to serve gRPC alone, or `off`.", metavar="HOST:PORT")
    ] = (options.LOCAL_SERVER),
    http: Annotated[
        str,
        _flag(
            "HTTP",
            "Where to serve the web table, and the API in every protocol; or `off`.",
            metavar="HOST:PORT",
        ),
    ] = "127.0.0.1:8080",
    metrics: Annotated[
        str | None,
        _flag(
            "METRICS",
            "Where to serve /metrics, with no TLS or credential.",
            metavar="HOST:PORT",
        ),
    ] = None,
    workers: Annotated[
        str, _flag("WORKERS", "Processes behind the ports; `auto` is one a core.", metavar="N")
    ] = "1",
    tls_cert: Annotated[Path | None, _flag("TLS_CERT", "A PEM certificate chain.")] = None,
    tls_key: Annotated[Path | None, _flag("TLS_KEY", "Its PEM private key.")] = None,
    require_key: Annotated[bool, _flag("REQUIRE_KEY", "Let only apps create matches.")] = False,
    rate_limits: Annotated[bool, _flag("RATE_LIMITS", "Limit what each caller may do.")] = True,
    trusted_proxies: Annotated[
        int, _flag("TRUSTED_PROXIES", "How many proxies add to X-Forwarded-For.", min=0)
    ] = 0,
    cors_origin: Annotated[
        list[str] | None,
        _flag(
            "CORS_ORIGIN", "A site whose pages may call the API. May be repeated.", metavar="URL"
        ),
    ] = None,
    max_streams: Annotated[
        int, _flag("MAX_STREAMS", "Open streams on this server.", min=1)
    ] = Limits.streams,
    max_streams_per_caller: Annotated[
        int,
        _flag(
            "MAX_STREAMS_PER_CALLER",
            "Open streams from one address; an app gets 100 times as many. Needs rate limits.",
            min=1,
        ),
    ] = Limits.streams_per_caller,
    max_cached_matches: Annotated[
        int, _flag("MAX_CACHED_MATCHES", "Unwatched matches kept in memory.", min=0)
    ] = Limits.cached_matches,
    retention_days: Annotated[
        float | None,
        _flag("RETENTION_DAYS", "Delete matches this long after they end.", show_default="never"),
    ] = None,
    migrate: Annotated[bool, _flag("MIGRATE", "Bring the schema up to date on start.")] = True,
    log_level: Annotated[
        str, _flag("LOG_LEVEL", "The least that is logged.", metavar="info|warning|error")
    ] = "info",
) -> None:
    """Host matches until interrupted."""
    if (tls_cert is None) != (tls_key is None):
        raise typer.BadParameter("give both or neither", param_hint="--tls-cert and --tls-key")
    if retention_days is not None and not 0 < retention_days <= 36_500:
        raise typer.BadParameter(
            "must be above 0, and at most 36500", param_hint="--retention-days"
        )
    count = _worker_count(workers.strip().lower())
    tls = Tls(_file(tls_cert), _file(tls_key)) if tls_cert and tls_key else None
    settings = Settings(
        grpc=_address_or_off(grpc, "--grpc", tls),
        http=_address_or_off(http, "--http", tls),
        metrics=_address(metrics, "--metrics", None) if metrics else None,
        tls=tls,
        require_key=require_key,
        migrate=migrate,
        limits=Limits(
            per_caller=rate_limits,
            streams=max_streams,
            streams_per_caller=max_streams_per_caller,
            cached_matches=max_cached_matches,
        ),
        trusted_proxies=trusted_proxies,
        cors_origins=_origins(cors_origin or []),
        retention=round(retention_days * DAY) if retention_days else None,
        log_level=_log_level(log_level),
        database_connections=database_connections,
        database=options.database_url(database),
    )
    if not (settings.grpc or settings.http):
        raise typer.BadParameter("leave at least one on", param_hint="--grpc and --http")

    def ready(running: Running) -> None:
        serving = replace(settings, grpc=running.grpc, http=running.http, metrics=running.metrics)
        _welcome(serving, running.engine[Store].description)

    log_to_stderr(settings.log_level)
    with one_line_errors(StoreError):
        if count == 1:
            serve_until_stopped(settings, ready)
        else:
            serve_with_workers(settings, count, _welcome)


def _worker_count(given: str) -> int:
    """Only Linux deals a port's connections out evenly among processes."""
    if given == "auto":
        return min(int(cpu_count()), MOST_WORKERS) if sys.platform == "linux" else 1
    if not (given.isascii() and given.isdigit() and 1 <= int(given) <= MOST_WORKERS):
        advice = f"expected `auto` or a number from 1 to {MOST_WORKERS}, not {given!r}"
        raise typer.BadParameter(advice, param_hint="--workers")
    if int(given) > 1 and sys.platform != "linux":
        raise typer.BadParameter("more than one needs Linux", param_hint="--workers")
    return int(given)


def _address_or_off(given: str, flag: str, tls: Tls | None) -> Address | None:
    return None if given.strip().lower() == "off" else _address(given, flag, tls)


def _address(given: str, flag: str, tls: Tls | None) -> Address:
    """HOST:PORT, or a URL such as the server prints for it."""
    if "://" not in given:
        return options.address(given, flag)
    try:
        url = urlsplit(given.strip())
        has_tls = _HAS_TLS[url.scheme]
    except (ValueError, KeyError):
        raise typer.BadParameter(f"expected HOST:PORT, not {given!r}", param_hint=flag) from None
    if url.path.rstrip("/") not in ("", "/metrics") or url.query or "@" in url.netloc:
        advice = "expected HOST:PORT, with no path, query or user"
    elif has_tls and not tls:
        advice = "this port has no TLS, which --tls-cert and --tls-key give to --grpc and --http"
    elif tls and not has_tls:
        advice = "--tls-cert gives this port TLS, so write https:// or only HOST:PORT"
    else:
        return options.address(url.netloc, flag)
    raise typer.BadParameter(advice, param_hint=flag)


def _file(given: Path) -> Path:
    """No shell has read a variable that comes from a file."""
    return Path(os.path.expanduser(str(given).strip()))  # noqa: PTH111 - it never raises


def _log_level(given: str) -> str:
    if level := _LOG_LEVELS.get(given.strip().lower()):
        return level
    advice = f"expected info, warning or error, not {given!r}"
    raise typer.BadParameter(advice, param_hint="--log-level")


def _origins(given: list[str]) -> list[str]:
    try:
        return origins_in(given)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--cors-origin") from None


def _welcome(settings: Settings, database: str) -> None:
    command = sys.argv[0] if shutil.which(sys.argv[0]) else "facedown"
    secure, either = bool(settings.tls), settings.grpc or settings.http
    assert either
    lines = ["Facedown is serving.", f"  database  {database}"]
    tries = [
        f"Watch a demo:       {command} demo --server {'https://' * secure}{_reachable(either)}"
    ]
    if settings.metrics:
        lines.append(f"  metrics   http://{settings.metrics}/metrics")
    lines.append(f"  gRPC      {either}")
    if settings.http:
        scheme = "https" if secure else "http"
        lines.append(f"  HTTP      {scheme}://{settings.http}")
        tries.append(f"Play in a browser:  {scheme}://{_reachable(settings.http)}")
    print(*lines, "", *tries, sep="\n", flush=True)


def _reachable(address: Address) -> Address:
    return address._replace(host="localhost") if address.host in ("0.0.0.0", "::") else address
