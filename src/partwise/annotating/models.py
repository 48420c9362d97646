"""The server's models, which another process trains."""

import subprocess
import sys
import threading
from typing import Any

from partwise.annotating.project import Project, Round
from partwise.annotating.tasks.registry import model_of, task_of
from partwise.runtime.errors import PartwiseError, collected_warnings

# So many models stay in memory, for the items that were opened with them.
_KEPT, _POLL_SECONDS = 3, 0.2
_STOPPED = "the trainer has stopped, perhaps for lack of memory; start partwise annotate again"
_SAMPLE = "The quick brown fox doesn't jump, Mr. Reed says."


class Models:
    """`latest` is the newest model with the number of its round. It is None before the first."""

    def __init__(self, project: Project) -> None:
        self._project, self._held = project, dict[int, Any]()
        self.rounds, self.queue = list[Round](), list[int]()
        self._trainer: subprocess.Popen[bytes] | None = None
        self._stopped, self.failure = threading.Event(), ""
        self.latest: tuple[int, Any] = (0, None)
        self._in_use = 0
        self.refresh()
        if not self._held:
            self._adopt(0)

    def of(self, number: int) -> tuple[int, Any]:
        """That round's model while it is held, and else the latest."""
        held, self._in_use = self._held, number
        return (number, held[number]) if number in held else self.latest

    @property
    def is_training(self) -> bool:
        """Whether a full round has yet to see all that was accepted."""
        seen = self.rounds[-1].gold if self.rounds and not self.rounds[-1].is_quick else 0
        return not self.failure and seen < self._project.setting("gold", 0)

    def refresh(self) -> None:
        """Take up what the trainer has finished."""
        rounds = self._project.rounds(self.rounds[-1].number if self.rounds else 0)
        for each in [each for each in rounds if each.has_model][-1:]:
            # A model can be trained again, so a project opens without its files.
            if self._project.model_path(each.number).exists():
                self._adopt(each.number)
        self.queue = next((each.queue for each in reversed(rounds) if each.queue), self.queue)
        self.rounds = self.rounds + rounds

    def start(self) -> None:
        """The trainer ends when its pipe closes, so it never outlives the server."""
        program = "import sys; folder, *sys.path[:] = sys.argv[1:]; "
        program += "from partwise.annotating.trainer import serve; serve(folder)"
        command = [sys.executable, "-c", program, str(self._project.folder), *map(str, sys.path)]
        self._trainer = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._trainer:
            self._watcher.join()
            with self._trainer:
                self._trainer.kill()

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            try:
                self.refresh()
            except PartwiseError as error:
                self.failure = str(error)
            if self._trainer and self._trainer.poll() is not None:
                self.failure = _STOPPED

    def _adopt(self, number: int) -> None:
        model, task = model_of(self._project, number), task_of(self._project)
        with collected_warnings():  # The first prediction is slow, so the page should not get it.
            task.guess(task.cut(_SAMPLE, model), model)
        kept = [*list(self._held)[1 - _KEPT :], self._in_use]
        self._held = {n: each for n, each in self._held.items() if n in kept} | {number: model}
        self.latest = number, model
