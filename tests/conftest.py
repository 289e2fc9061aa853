"""A database of its own for each test that asks."""

import gc
import os
import re
import secrets
import shutil
import signal
from contextlib import contextmanager

import psycopg
import pytest

from scripts.postgres import Cluster, find_or_install
from tests.servers import printed_by

# Tests share the cores, and numpy's threads would then spend their time waiting for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell starts a background job with Ctrl-C ignored, which our programs would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Collect garbage as rarely as `facedown serve` does.
gc.set_threshold(20_000, 10, 100)


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a database from which others can be made."""
    if url := os.environ.get("FACEDOWN_TEST_DATABASE"):
        yield re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url)
    else:
        with Cluster(fsync=False) as cluster:
            yield cluster.url()


@contextmanager
def _database(server, template="template1"):
    name = f"facedown_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    yield name, re.sub(r"^(\w+://[^/?]*)[^?]*", rf"\1/{name}", server)
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    """The name of a database with the schema in it, which is quicker to copy than to make."""
    with _database(postgres_server) as (name, url):
        printed_by("db", "upgrade", database=url)
        yield name


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "facedown.db"
    printed_by("db", "upgrade", database=f"sqlite:///{path}")
    return path


def _is_served(request):
    """A test's database has no schema, unless a server is about to open it."""
    is_asked_for = request.node.get_closest_marker("empty_database")
    servers = {"world", "any_world", "server", "site", "serve"}
    return not is_asked_for and servers & set(request.fixturenames)


@pytest.fixture
def postgres_url(postgres_server, postgres_template, request):
    template = postgres_template if _is_served(request) else "template1"
    with _database(postgres_server, template) as (_, url):
        yield url


@pytest.fixture
def sqlite_url(tmp_path, sqlite_template, request):
    if _is_served(request):
        shutil.copy(sqlite_template, tmp_path)
    return f"sqlite:///{tmp_path / 'facedown.db'}"


@pytest.fixture(params=["postgres", "sqlite"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


def pytest_configure(config):
    # Any installing happens here, where it can be seen and no test's time limit is running.
    if not os.environ.get("FACEDOWN_TEST_DATABASE"):
        find_or_install()


pytest_plugins = ["tests.fixtures"]
