"""Runs a scenario's steps through wicked-steps.sh."""

import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE / {{root}}


class Shell:
    def __init__(self, timeout, *env):
        self.folder = tempfile.TemporaryDirectory()
        self.dir = Path(self.folder.name)
        (self.dir / "tmp").mkdir()
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))
            port = str(listener.getsockname()[1])
        self.env = {**os.environ, **dict(pair.split("=", 1) for pair in env), "WT_TMP": str(self.dir / "tmp"), "WT_PORT": port}
        self.timeout, self.steps, self.skip, self.cleanup_script = timeout, 0, None, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.cleanup_script:
            self._execute("cleanup", self.cleanup_script)
        self._call("close")
        self.folder.cleanup()

    def _call(self, action, *args):
        command = ["bash", str(HERE / "wicked-steps.sh"), action, str(self.dir), *args]
        return subprocess.run(command, cwd=ROOT, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def _execute(self, name, script):
        (self.dir / f"{name}.sh").write_bytes(script.encode())
        return self._call("run", name, self.timeout)

    def cleanup(self, script):
        self.cleanup_script = script

    def run(self, script):
        self.steps += 1
        name = f"step-{self.steps}"
        ended = self._execute(name, script)
        if ended.returncode == 77:
            self.skip = _text(ended.stdout)
            return SimpleNamespace(skipped=True)
        if ended.returncode:
            pytest.fail(_text(ended.stdout))
        stdout, stderr, code = (_text((self.dir / f"{name}.{part}").read_bytes()) for part in ("stdout", "stderr", "code"))
        output = stdout + ("\n" if stdout and stderr and not stdout.endswith("\n") else "") + stderr
        print(f"exit code {code}\n{output[:2000]}")
        return SimpleNamespace(stdout=stdout, stderr=stderr, output=output, code=code, skipped=False)

    def file(self, path):
        ended = self._call("file", path)
        if ended.returncode:
            pytest.fail(_text(ended.stdout))
        return _text(ended.stdout)

    def finish(self):
        """Skips a test that has a step which said SKIP, since not everything was checked."""
        if self.skip:
            pytest.skip(self.skip)


def _text(data):
    return data.decode(errors="replace")


def chomp(text):
    return re.sub(r"\r?\n\Z", "", text)


def lines(text):
    return [line for line in text.split("\n") if line.strip()]


def matches(text, pattern):
    regex = re.compile(pattern, re.MULTILINE | re.ASCII)
    return bool(regex.search(re.sub(r"\n\Z", "", text))) or any(found.group() for found in regex.finditer(text))


def json_at(text, *path):
    """The different values at a path of names, indexes and None for every member, each as JSON."""
    nodes = [json.loads(text, parse_int=float, parse_constant=pytest.fail)]
    for step in path:
        nodes = [child for node in nodes for child in _children(node, step)]
    return {json.dumps(node, sort_keys=True) for node in nodes}


def _children(node, step):
    if isinstance(node, dict):
        return [value for name, value in node.items() if step in (None, name)]
    if isinstance(node, list):
        return [value for i, value in enumerate(node) if step in (None, i, i - len(node))]
    return []
