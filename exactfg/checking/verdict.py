"""What the checker says about one answer."""

from dataclasses import dataclass

from exactfg.checking.comparing import ACCEPTED


@dataclass(frozen=True)
class Verdict:
    """A `status`, and `feedback` for the student. It is true in an `if` when the answer is accepted.

    `causes` pairs the name of each slip that reproduces a wrong answer with a clause that describes it.

    >>> verdict = fg.check(fg.example("voting"), "P(Party=Democrats)", "0.33", reveal=False)
    >>> verdict.accepted, verdict.status, verdict.mistakes
    (False, 'wrong', ['complement', 'states-swapped'])
    """

    status: str
    feedback: str
    causes: tuple[tuple[str, str], ...] = ()

    @property
    def accepted(self) -> bool:
        """Whether the status is `exact`, `rounded` or `proportional`."""
        return self.status in ACCEPTED

    @property
    def mistakes(self) -> list[str]:
        """The name of every known slip that reproduces the answer."""
        return list(dict.fromkeys(name for name, _ in self.causes))

    def __bool__(self) -> bool:
        return self.accepted

    def __str__(self) -> str:
        return self.feedback

    def __repr__(self) -> str:
        named = f" ({', '.join(self.mistakes)})" if self.causes else ""
        return f"<{self.status}{named}: {self.feedback}>"
