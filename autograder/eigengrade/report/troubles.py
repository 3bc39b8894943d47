"""A broken set-up looks like a weak class. When most of one fail a question with one such error, it is held."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from eigengrade.results import HELD, Record

SMALLEST_CLASS = 3


@dataclass(frozen=True)
class Trouble:
    error: str
    questions: tuple[str, ...]
    students: int
    out_of: int

    def __str__(self) -> str:
        return (
            f"The set-up may be broken: {self.students} of {self.out_of} submissions fail {', '.join(self.questions)} "
            f"with one error. Those scores are held. {self.error}"
        )


def shared_troubles(records: Iterable[Record]) -> list[Trouble]:
    counts, scored = Counter[tuple[str, str]](), 0
    for record in records:
        scored += record.result.total is not None
        counts.update((question.trouble, question.name) for question in record.result.questions if question.trouble)
    shared = {key: count for key, count in counts.items() if count >= SMALLEST_CLASS and count > scored / 2}
    return [
        Trouble(
            error,
            tuple(q for e, q in shared if e == error),
            max(n for (e, _), n in shared.items() if e == error),
            scored,
        )
        for error in dict.fromkeys(error for error, _ in shared)
    ]


def held_for(troubles: list[Trouble], record: Record) -> Record:
    result = record.result
    held = {(trouble.error, question) for trouble in troubles for question in trouble.questions}
    questions = [
        replace(q, held=q.held or f"most of the class met the same error ({q.trouble})")
        if (q.trouble, q.name) in held
        else q
        for q in result.questions
    ]
    if questions == result.questions:
        return record
    return replace(record, result=replace(result, status=HELD, questions=questions))
