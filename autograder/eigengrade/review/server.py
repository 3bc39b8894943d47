"""Listening, and keeping everyone but the markers out."""

import asyncio
import errno
import gc
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

from tornado import httpserver, netutil, web

from eigengrade import files
from eigengrade.classroom.folder import GradingFolder, open_existing
from eigengrade.errors import UserError
from eigengrade.review import screens
from eigengrade.review.access import Static
from eigengrade.review.desk import Desk
from eigengrade.review.publisher import Publisher

USUAL_PORT = 8765


def serve(path: Path, port: int | None, address: str, echo: Callable[[str], None]) -> None:
    asyncio.run(_serve(open_existing(path), port, address, echo))


async def _serve(folder: GradingFolder, port: int | None, address: str, echo: Callable[[str], None]) -> None:
    try:
        sockets = netutil.bind_sockets(USUAL_PORT if port is None else port, address)
    except OSError as error:
        if port is not None or error.errno != errno.EADDRINUSE:
            raise UserError(f"Cannot listen on {address}, port {port or USUAL_PORT}: {error.strerror}.") from None
        sockets = netutil.bind_sockets(0, address)
    gc.set_threshold(100_000)  # or every few key presses would wait for a walk over the whole class
    desk, token, stop = Desk(folder), _token(folder), asyncio.Event()
    publisher = Publisher(desk)
    application = web.Application(
        [*screens.ROUTES, ("/static/(.+)", Static, {"path": Path(__file__).with_name("static")})],
        desk=desk,
        publisher=publisher,
        token=token,
        markers={},
        log_function=lambda handler: None,  # an address can hold the token
    )
    server = httpserver.HTTPServer(application)
    server.add_sockets(sockets)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    echo(f"Open http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={token}")
    echo("Every change is saved at once. Press Ctrl-C to stop.")

    following = asyncio.create_task(publisher.follow())
    await stop.wait()
    server.stop()
    await server.close_all_connections()
    await publisher.publish()
    following.cancel()
    if publisher.problem:
        raise UserError(f"Every mark is saved, but the reports are out of date. {publisher.problem}")
    echo(f"The reports in {folder.path} are up to date.")


def _token(folder: GradingFolder) -> str:
    """Kept, so that open pages go on working after a restart."""
    if not (path := folder.state / "token").exists() or len(path.read_bytes()) < 48:
        folder.path.chmod(0o700)
        files.write(path, secrets.token_hex(24))
    return path.read_text()
