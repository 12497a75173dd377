"""The Workbench on a port of this machine's loopback."""

from __future__ import annotations

import errno
import os
import socket

import uvicorn

from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.workbench.app import application
from nosayso.workbench.door import HOST, Door


class Server:
    """It listens once it is made, and answers while `run` lasts. Port 0 is any free one."""

    def __init__(self, project: Project, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is closed ({os.strerror(error.errno or 0)})"
            raise Problem(f"port {port} {cause}. Give another with --port, or none for any free one.") from error
        port = self._socket.getsockname()[1]
        door = Door(application(project), port)
        self.url = f"http://{HOST}:{port}"
        self.start_url = f"{self.url}/?token={door.token}"
        self.once_url = f"{self.url}/?token={door.ticket}"
        config = uvicorn.Config(
            door, ws="none", lifespan="off", log_level="error", access_log=False, timeout_graceful_shutdown=1
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
