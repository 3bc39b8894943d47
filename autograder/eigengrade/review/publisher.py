"""Keeping the folder's reports up with the marking, in another process so that no key press waits for them."""

import asyncio
import sys

from eigengrade.decisions.marks_sheet import MARKS
from eigengrade.review.desk import Desk

QUIET_SECONDS = 3


class Publisher:
    def __init__(self, desk: Desk) -> None:
        self.problem, self.warnings = "", list[str]()
        self._desk, self._turn = desk, asyncio.Lock()
        self._published: tuple[int, int] | None = None

    async def follow(self) -> None:
        while True:
            before = self._state()
            await asyncio.sleep(QUIET_SECONDS)
            if self._state() == before:
                await self.publish()

    async def publish(self) -> None:
        async with self._turn:
            if (before := self._state()) == self._published:
                return
            command = sys.executable, "-P", "-m", "eigengrade.classroom.publishing", self._desk.folder.path
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, start_new_session=True)
            output, errors = (text.decode(errors="replace").strip() for text in await process.communicate())
            self.problem = (errors or "They were interrupted.") if process.returncode else ""
            self.warnings, self._published = output.splitlines(), before  # what changed meanwhile gets another turn

    def _state(self) -> tuple[int, int]:
        self._desk.decisions.refresh()
        sheet = self._desk.folder.path / MARKS
        return self._desk.decisions.latest, hash(sheet.read_bytes()) if sheet.exists() else 0
