"""What a run's servers stand on: one Postgres, or two under Patroni and etcd. All on loopback."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from random import SystemRandom

import httpx
import psutil
import psycopg

from scripts import programs
from scripts.postgres import as_owner, find_or_install, give_to_owner, temporary_folder

_MOST_SECONDS = 180
_CLOCK = """
    CREATE OR REPLACE FUNCTION facedown_time() RETURNS bigint LANGUAGE sql AS $$
        SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint + {}
    $$
"""


def lasting_port():
    """Below those that the kernel hands out, so that it is still free after a restart."""
    while True:
        port = SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Database:
    ports: list[int]
    password: str
    name: str
    _clock_offset = 0

    def url(self, ports=None):
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports or self.ports)
        return f"postgresql://facedown:{self.password}@{hosts}/{self.name}?sslmode=disable"

    def connect(self):
        return psycopg.connect(self.url(), autocommit=True, target_session_attrs="primary")

    def ask(self, query):
        """Of the primary, as soon as there is one."""

        def rows():
            with suppress(psycopg.OperationalError), self.connect() as connection:
                cursor = connection.execute(query)
                return [cursor.fetchall() if cursor.description is not None else None]

        return _wait_for("the database", rows)[0]

    def step_clock(self, seconds):
        self._clock_offset += round(seconds * 10**6)
        self.ask(_CLOCK.format(self._clock_offset))


class Single(Database):
    def __init__(self, cluster):
        self._cluster = cluster
        self.ports, self.password = [cluster.port], cluster.password
        self.name = cluster.create_database().rpartition("/")[2]

    def crash(self):
        self._cluster.restart("immediate")


class Patroni(Database, ExitStack):
    """Each fault returns once there is a primary with a standby again."""

    name = "postgres"

    def __init__(self, *, synchronous):
        super().__init__()
        self._synchronous = synchronous
        self.password = secrets.token_hex(16)

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = temporary_folder()
            stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            give_to_owner(self.folder)
            etcd, peers = (f"127.0.0.1:{lasting_port()}" for _ in range(2))
            flags = {
                "data-dir": self.folder / "etcd",
                "initial-cluster": f"default=http://{peers}",
                **dict.fromkeys(("listen-client-urls", "advertise-client-urls"), f"http://{etcd}"),
                **dict.fromkeys(
                    ("listen-peer-urls", "initial-advertise-peer-urls"), f"http://{peers}"
                ),
            }
            process = self.launch("etcd", *(f"--{flag}={value}" for flag, value in flags.items()))
            stack.callback(_kill, process)
            self._members = [_Member(self, name, etcd) for name in ("a", "b")]
            self.ports = [member.port for member in self._members]
            for member in self._members:
                stack.callback(member.kill)
                member.start()
            self._settle()
            self.push(stack.pop_all())
        return self

    def launch(self, program, *arguments, log=None):
        with (self.folder / f"{log or program}.log").open("a") as file:
            return subprocess.Popen(
                [programs.find_or_install(program), *arguments],
                env={"PATH": os.defpath, "LC_ALL": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
                **as_owner(),
            )

    def settings(self):
        return {
            "ttl": 7,
            "loop_wait": 1,
            "retry_timeout": 3,
            "maximum_lag_on_failover": 2**32,
            "synchronous_mode": self._synchronous,
            "synchronous_mode_strict": self._synchronous,
            "postgresql": {
                "use_pg_rewind": True,
                "use_slots": False,
                "parameters": {
                    "max_connections": 200,
                    "wal_keep_size": "2GB",
                    "checkpoint_timeout": "30s",
                    "unix_socket_directories": "",
                    "wal_retrieve_retry_interval": "500ms",
                },
            },
        }

    def crash(self):
        """Patroni starts it again, as a rule in the same place."""
        pid = self._settle().postmaster().pid
        os.kill(pid, signal.SIGQUIT)
        _wait_for("Postgres to stop", lambda: not _is_running(pid))
        self._settle()

    def fail_over(self):
        """The primary's machine is lost, a second after its standby has stopped hearing from it."""
        primary = self._settle()
        for (sender,) in self.ask("SELECT pid FROM pg_stat_replication"):
            os.kill(sender, signal.SIGSTOP)
        time.sleep(1)
        primary.kill()
        [standby] = (member for member in self._members if member is not primary)
        _wait_for("the standby's promotion", lambda: standby.is_("primary"))
        primary.start()
        assert self._settle() is standby

    def switch_over(self):
        primary = self._settle()
        [standby] = (member for member in self._members if member is not primary)

        def is_done():
            with suppress(httpx.HTTPError):
                primary.call("POST", "switchover", {"leader": primary.name})
            return standby.is_("primary")

        _wait_for("a switchover", is_done)
        self._settle()

    def _settle(self):
        """The primary, once its standby is streaming, and fit to take over."""
        role, mode = ("sync", "sync") if self._synchronous else ("replica", "async")

        def primary():
            for one, other in (self._members, self._members[::-1]):
                if one.is_("primary") and other.is_(role):
                    senders = self.ask("SELECT state, sync_state FROM pg_stat_replication")
                    return senders == [("streaming", mode)] and one
            return None

        try:
            return _wait_for("a primary with a standby", primary)
        except TimeoutError as error:  # The folder is about to go, and the cause with it.
            for log in self.folder.glob("*.log"):
                error.add_note(f"{log.name} ends:\n{log.read_text(errors='replace')[-4000:]}")
            raise


class _Member:
    def __init__(self, patroni, name, etcd):
        self.name, self.port, self._api = name, lasting_port(), f"127.0.0.1:{lasting_port()}"
        self._patroni, self._process = patroni, None
        self._data, self._file = patroni.folder / name, patroni.folder / f"{name}.yml"
        address, password = f"127.0.0.1:{self.port}", patroni.password
        configuration = {
            "scope": "chaos",
            "name": name,
            "etcd3": {"hosts": etcd},
            "restapi": {"listen": self._api, "connect_address": self._api},
            "watchdog": {"mode": "off"},
            "bootstrap": {"dcs": patroni.settings(), "initdb": [{"encoding": "UTF8"}]},
            "postgresql": {
                "listen": address,
                "connect_address": address,
                "bin_dir": str(find_or_install()),
                "data_dir": str(self._data),
                "pgpass": str(patroni.folder / f"{name}.pgpass"),
                "pg_hba": [
                    f"host {to} all 127.0.0.1/32 scram-sha-256" for to in ("all", "replication")
                ],
                "basebackup": {"checkpoint": "fast"},
                "authentication": {
                    "superuser": {"username": "facedown", "password": password},
                    "replication": {"username": "standby", "password": password},
                },
            },
        }
        self._file.write_text(json.dumps(configuration))
        self._http = httpx.Client(base_url=f"http://{self._api}", trust_env=False, timeout=30)

    def start(self):
        self._process = self._patroni.launch("patroni", self._file, log=self.name)

    def call(self, method, path, body=None):
        return self._http.request(method, path, json=body)

    def is_(self, role):
        with suppress(httpx.HTTPError):
            return self.call("GET", role).is_success
        return False

    def postmaster(self):
        pid = int((self._data / "postmaster.pid").read_text().partition("\n")[0])
        process = psutil.Process(abs(pid))
        if process.cwd() != str(self._data):  # The file is old, and the id is now another's.
            raise psutil.NoSuchProcess(pid)
        return process

    def kill(self):
        """Patroni and all of its Postgres at once, as when a machine loses power."""
        if self._process:
            _kill(self._process)
        with suppress(FileNotFoundError, psutil.Error):
            postmaster = self.postmaster()
            postmaster.suspend()
            for process in (*postmaster.children(), postmaster):
                with suppress(psutil.Error):
                    process.kill()


def _kill(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _is_running(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def _wait_for(what, condition):
    deadline = time.monotonic() + _MOST_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {_MOST_SECONDS} s for {what}.")
        time.sleep(0.25)
    return value
