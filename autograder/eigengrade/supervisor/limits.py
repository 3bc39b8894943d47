"""What a submission may use. Time is counted so that it does not depend on how busy the machine is."""

from typing import Annotated

from msgspec import Meta, Struct

from eigengrade.boundary.messages import Allowance

WAITING_FACTOR = 2
WALL_CLOCK_FACTOR = 20  # a backstop: whatever the system reports, a limit is reached within this many times as long
STARTING_SECONDS = 600  # for the libraries to load
SHORTEST_LIMIT = 0.25

Seconds = Annotated[float, Meta(gt=0)]
Megabytes = Annotated[int, Meta(gt=0)]


class Limits(Struct, forbid_unknown_fields=True):
    """Times are CPU seconds. Code that sleeps or blocks may wait twice as long."""

    question_seconds: Seconds = 30  # for all of one question's cases together
    statement_seconds: Seconds = 60  # for one cell
    total_seconds: Seconds = 240  # eight minutes at Gradescope's half a CPU
    memory_mb: Megabytes = 2048  # on top of the loaded libraries
    disk_mb: Megabytes = 200
    output_mb: Megabytes = 50
    allow: list[Allowance] = []


class Stopped(BaseException):
    """The student's code hit a limit or crashed. Not an Exception, so that no test swallows it."""


class OutOfMemory(Stopped):
    pass


class OutOfTime(Stopped):
    pass


class Budget:
    """CPU seconds. Time spent asleep or blocked counts half; time spent waiting for a core is free."""

    def __init__(self, seconds: float, whole: Budget | None = None, share: float = 1 / 4) -> None:
        """A part gets at most `share` of what is left, so that many hangs still leave time for later answers."""
        self.seconds, self._whole, self._share = seconds, whole, share
        self.spent = 0.0
        self._waited = 0.0

    @property
    def is_spent(self) -> bool:
        return self.spent > self.seconds or self._whole is not None and self._whole.is_spent

    def part(self, seconds: float) -> Budget:
        return Budget(min(seconds, self._left(self._share)), self)

    def optional(self) -> Budget:
        """Half of what is left, for a run that no question is sure to need. Its parts are as large as ours."""
        return Budget(self._left(1 / 2), self, 2 * self._share)

    def spend(self, cpu: float, waited: float = 0.0) -> None:
        self.spent += cpu + waited / WAITING_FACTOR
        self._waited += waited
        if self._whole:
            self._whole.spend(cpu, waited)

    def check(self) -> None:
        if self.spent > self.seconds:
            if self._waited > self.seconds:
                raise OutOfTime(f"it slept or waited past the time limit of {self.seconds * WAITING_FACTOR:.3g} s")
            raise OutOfTime(f"it ran past the time limit of {self.seconds:.3g} s of CPU time")
        if self.is_spent:
            raise OutOfTime("the notebook as a whole ran past its time limit")

    def _left(self, share: float) -> float:
        return max((self.seconds - self.spent) * share, SHORTEST_LIMIT)
