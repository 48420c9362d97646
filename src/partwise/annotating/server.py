"""Serving one project, to this machine alone."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from partwise.annotating.importing import Sources, bring_in, check_folder
from partwise.annotating.models import Models
from partwise.annotating.project import DATABASE, Project, only_server
from partwise.annotating.workbench import Workbench
from partwise.runtime.errors import PartwiseError, missing_extra
from partwise.runtime.files import explained

_LOOPBACK = "127.0.0.1"


def serve(
    folder: Path, sources: Sources, port: int | None, announce: Callable[[str], None]
) -> None:
    """Until the process is stopped. `announce` gets the address, once that can be opened."""
    try:
        import uvicorn

        from partwise.annotating.web import application
    except ImportError:
        raise missing_extra("the annotation page", "annotate") from None
    check_folder(folder, sources)
    with ExitStack() as stack:
        with explained(str(folder), "write"):
            folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(only_server(folder))
        project = stack.enter_context(closing(Project(folder)))
        if not (project.setting("task") or sources.texts or sources.annotated):
            raise PartwiseError(f"{folder}: this project is empty; give --texts")
        bring_in(project, sources)
        token, usual = _earlier_address(folder)
        listener = stack.enter_context(_listener(port, usual))
        port = listener.getsockname()[1]
        _keep_address(folder, token, port)
        models = Models(project)
        stack.callback(models.stop)
        models.start()
        app = application(Workbench(project, models), token, port)
        announce(f"http://{_LOOPBACK}:{port}/{token}/")
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
        )
        uvicorn.Server(config).run([listener])


def open_project(folder: Path) -> Project:
    """To read it, also while a server has it open."""
    if (folder / DATABASE).is_file():
        if (project := Project(folder)).setting("task"):
            return project
        project.close()
    raise PartwiseError(f"{folder}: there is no such project")


def _earlier_address(folder: Path) -> tuple[str, int]:
    """A page that is still open finds a restarted server, since the address stays the same."""
    with suppress(OSError, ValueError):
        token, port = (folder / "address").read_text("ascii").split()
        if len(token) >= 20 and token.isalnum():
            return token, int(port)
    return secrets.token_hex(16), 0


def _keep_address(folder: Path, token: str, port: int) -> None:
    """Only its owner may read the file, since the token lets anyone on this machine in."""
    (path := folder / "address").unlink(missing_ok=True)
    with open(path, "x", encoding="ascii", opener=partial(os.open, mode=0o600)) as stream:
        stream.write(f"{token} {port}\n")


def _listener(port: int | None, usual: int) -> socket.socket:
    if port is None:
        with suppress(OSError, OverflowError):
            return socket.create_server((_LOOPBACK, usual))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        raise PartwiseError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; choose another"
        ) from None
