"""A person's grade: what they have earned, unless the organiser has set another."""

from typing import NamedTuple

from oracle_server.contests.roster.members import Member
from oracle_server.contests.standings.points import Earned, Grader


class Grade(NamedTuple):
    member: Member
    earned: Earned | None

    @property
    def earned_points(self) -> float:
        return self.earned.mark.points if self.earned else 0

    @property
    def points(self) -> float:
        return self.earned_points if self.member.points is None else self.member.points

    @property
    def reason(self) -> str:
        if self.member.points is not None:
            return f"Set by hand, instead of {self.earned_points:g}: {self.member.note}"
        return self.earned.reason if self.earned else "No entry that counts."


def grade_of(member: Member, grader: Grader) -> Grade:
    return Grade(member, grader.earned_by(member.stays))
