"""Two stand-ins for a person: one calls the workbench, and one has a real server to talk to."""

import json
import subprocess
import sys
import time
import uuid
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from partwise.annotating.importing import Sources, bring_in
from partwise.annotating.models import Models
from partwise.annotating.project import Project
from partwise.annotating.trainer import run_round
from partwise.annotating.workbench import Command, Workbench
from partwise.data.formats.format import ReadOptions, Titles


class Annotator:
    """Works on a project in this process. Training happens only when it is asked for."""

    def __init__(self, folder, texts=(), annotated=(), task=None, base=None, label=None):
        Path(folder).mkdir(exist_ok=True)
        self.project = Project(Path(folder))
        bring_in(
            self.project,
            Sources(texts, annotated, task, base, None, ReadOptions(titles=Titles(None, label))),
        )
        self.bench, self.item, self.change = Workbench(self.project, Models(self.project)), None, 0

    def train(self):
        result = run_round(self.project, len(self.project.rounds()) + 1, False)
        self.bench.models.refresh()
        return result

    def next(self):
        self.item = self.bench.next()
        return self.item

    def open(self, number):
        self.item = self.bench.open(number)

    def do(self, action, first=0, column="", text="", **others):
        own = {"request": str(uuid.uuid4()), "item": self.item.id, "revision": self.item.revision}
        own |= {"action": action, "first": first, "column": column, "text": text}
        self.change, self.item = self.bench.apply(Command(**own | others))

    def undo(self):
        """Twice in a row, this redoes."""
        self.do("reverse", change=self.change)

    def forms(self):
        return [word.form for word in self.item.draft.words]

    def shown(self, column):
        return [word.shown(column) for word in self.item.draft.words]

    def confirmed(self, column):
        return [word.confirmed.get(column) for word in self.item.draft.words]


class Server:
    """`partwise annotate` in a process of its own. Stopping it is always `kill -9`."""

    def __init__(self, line):
        command = [sys.executable, "-m", "partwise", "annotate", *line.split()]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")

    def kill(self):
        with self.process:
            self.process.kill()

    def request(self, path, body=None, headers=None):
        """The status and the content. A `path` that starts with a slash lacks the token."""
        parts = urlsplit(self.address)
        connection = HTTPConnection(parts.netloc, timeout=120)
        try:
            content = body if body is None or isinstance(body, bytes) else json.dumps(body)
            target = path if path.startswith("/") else parts.path + path
            connection.request("GET" if body is None else "POST", target, content, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def ask(self, name, body=None):
        status, content = self.request(f"api/{name}", body)
        assert status == 200, content
        return json.loads(content)

    def edit(self, item, action, **others):
        own = {"request": str(uuid.uuid4()), "item": item["id"], "revision": item["revision"]}
        return self.ask("edit", own | {"action": action} | others)["item"]

    def wait_for_training(self):
        for _ in range(3000):
            if not (status := self.ask("status"))["isTraining"]:
                return status
            time.sleep(0.2)
        raise TimeoutError
