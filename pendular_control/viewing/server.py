"""viser's server, kept to this computer."""

from __future__ import annotations

import io
import socket
from contextlib import redirect_stdout
from typing import Any

from pendular_control.core.errors import InputError
from pendular_control.robot.meshes import INSTALL

HOST = "127.0.0.1"


def start_server(port: int) -> Any:
    """A `viser.ViserServer` on `port`, or on a free one for 0."""
    try:
        import viser
    except ImportError:
        raise InputError(f"the page needs the extra `view`: {INSTALL}") from None

    class Server(viser.ViserServer):
        def request_share_url(self, verbose: bool = True) -> None:
            """Any client could ask for a public relay, even with the button hidden."""

        def stop(self) -> None:
            with redirect_stdout(io.StringIO()):
                super().stop()

    if not 0 <= port < 2**16:
        raise InputError(f"--port {port} must be from 0 to 65535")
    try:
        socket.create_server((HOST, port)).close()  # viser would quietly take the next port
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(f"port {port} cannot be used ({cause}); give --port another") from None
    with redirect_stdout(io.StringIO()):  # its banner
        server = Server(HOST, port, verbose=False)
    server.gui.configure_theme(show_share_button=False, show_logo=False, control_width="large")
    return server
