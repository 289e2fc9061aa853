"""Handles on running servers."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from facedown.cli.commands import app
from facedown.engine import installed_features
from facedown.server.addresses import Address
from facedown.server.server import serving
from facedown_store import Store

FACEDOWN = [sys.executable, "-m", "facedown"]
PORTS = ("grpc", "http")
WITH_METRICS = ("--metrics", "127.0.0.1:0")
both_ports = pytest.mark.parametrize("port", PORTS, indirect=True)


def facedown(*args, **more):
    """Runs a command in this process, on a thread of its own for its event loop."""
    with ThreadPoolExecutor() as thread:
        words = list(map(str, args))
        return thread.submit(
            CliRunner().invoke, app, words, catch_exceptions=False, **more
        ).result()


def printed_by(*args, database):
    """What an operator's command prints, such as a new key."""
    done = facedown(*args, "--database", database)
    assert done.exit_code == 0, done.stderr
    return done.stdout.strip()


def key_for(database):
    return printed_by("keys", "create", "acme", database=database)


def failure_of(*args):
    done = subprocess.run([*FACEDOWN, "serve", *args], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def get(url, context=None):
    handlers = [urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)]
    with urllib.request.build_opener(*handlers).open(url) as response:
        return response.read().decode()


def serving_on(port, engine):
    """A server with only its "grpc" port, or only its "http" one."""
    anywhere = Address("127.0.0.1", 0)
    return serving(engine, *((anywhere, None) if port == "grpc" else (None, anywhere)))


class InProcess:
    def __init__(self, running):
        self.running = running
        self.engine = running.engine
        self.store = running.engine[Store]
        self.address = str(running.grpc or running.http)


class ServerProcess:
    def __init__(self, database_url, *args, grpc_port=0, http_port=0, files=None):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - it lives as long as the handle
        flags = ["--database", database_url, "--grpc", f"127.0.0.1:{grpc_port}"]
        flags += ["--http", f"127.0.0.1:{http_port}"]
        limited = ["sh", "-c", f'ulimit -n {files} && exec "$@"', "sh"] if files else []
        self.process = subprocess.Popen(
            [*limited, *FACEDOWN, "serve", *flags, *args],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )

    def ready(self):
        for line in self.process.stdout:
            if found := re.search(r"metrics +(http\S+)", line):
                self.metrics_url = found[1]
            elif found := re.search(r"gRPC +(\S+:(\d+))", line):
                self.address, self.port = found[1], int(found[2])
            elif found := re.search(r"HTTP +(\S+:(\d+))", line):
                self.url, self.http_port = found[1], int(found[2])
                return self
        raise AssertionError(f"the server did not start: {self.log}")

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def freeze(self):
        """Returns only once the process has stopped, which a signal alone does not promise."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


RPCS = {rpc.name: rpc for feature in installed_features().values() for rpc in feature.rpcs}
