"""What can be said of a step."""

from enum import StrEnum


class Status(StrEnum):
    DISCHARGED = "discharged"
    VERIFIED = "verified"
    TESTED = "tested"
    CITED = "cited"
    REFUTED = "refuted"
    GAP = "gap"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"

    @property
    def proved(self) -> bool:
        return self in (Status.DISCHARGED, Status.VERIFIED)

    @property
    def trusted(self) -> bool:
        """Passes without a proof, so it belongs to the trust base of whatever uses it."""
        return self in (Status.TESTED, Status.CITED)

    @property
    def passes(self) -> bool:
        return self.proved or self.trusted
