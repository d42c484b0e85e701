"""The numbers that steer proof search. Each was chosen by scoring the problem sets; none bears on soundness.

Work is counted in the units of `Budget`, and z3's effort in those of its `rlimit`.
"""

from fractions import Fraction
from typing import NamedTuple

# The engine
MAX_DEPTH = 28  # goals within goals
MAX_ALLOWANCE = 12  # departures from the ranking, along one branch
MAX_CERTIFICATE = 3000  # rules
NESTED_SHARE = 0.5  # of the remaining work, for one visit to the plan of a tactic that nests
RANKING_WIDTH = 5  # plans kept from one ranking

# What each piece of work is charged
RULE_UNITS, LEMMA_UNITS = 0.3, 0.15
GOSPER_UNITS = 30
DOUBT_UNITS = 6  # a numerical test of a guess about sums

# z3
LINEAR_UNITS, PROBE_UNITS, MODEL_UNITS, FRESH_UNITS = 0.4, 1, 2.5, 5  # to start a query of each kind
CHARACTERS_PER_UNIT = 1000
EFFORT_PER_UNIT = {"linear": 2000, "smt": 250, "nlsat": 1000}
MAX_QUERY_SECONDS = 1.0
PROBE_EFFORT = 10_000
EFFORT = 20_000
LINEAR_EFFORT = 400_000
MAX_DEGREE = 24
MAX_LEMMAS = 100
NLSAT_ATOMS = 5  # with no more atoms than this, the complete solver goes first


class Attempt(NamedTuple):
    """One call of z3, with so many rounds of adding lemmas."""

    units: float
    rounds: int
    effort: int = EFFORT


QUICK = Attempt(150, 4)
ON_CALCULUS = Attempt(20, 0)  # one linear query
BRIEF = Attempt(20, 2)
SHORT = Attempt(50, 3)
ROUTINE_ON_LONG = Attempt(20, 3, EFFORT // 2)
WITH_LEMMAS = Attempt(100, 3)
MEDIUM = Attempt(100, 6)
ON_POLYNOMIAL = Attempt(300, 1, 15 * EFFORT)
ON_OPAQUE = Attempt(400, 4, 4 * EFFORT)
LAST_RESORT = Attempt(600, 14, 10 * EFFORT)

# What counts as small
FEW_ATOMS = 4
MAX_NAMED = 4  # repeated parts
FEW_HYPOTHESES = 12
SMALL_HYPOTHESIS = 12  # subterms
MAX_SIGN_LEMMAS = 80
MAX_MONOMIALS = 60

# Weights of goals, as `factoring.weight` guesses them
LIGHT, HEAVY = 12, 20
UNFACTORED_WEIGHT = 1000
LOCAL_WEIGHT = 7  # an expansion at a point where the sides touch
FACTORING_GAIN = 0.8  # the share of a goal's weight that factoring is taken to leave
APPROXIMANT_GAIN = 0.6  # an approximant goes early only if it leaves less than this share
SETBACK = 1.2  # a plan that multiplies a heavy goal's weight by more than this waits
APPROXIMANT_WEIGHT, APPROXIMANT_UNITS, MAX_APPROXIMATED = 3, 1500, 6
CLEAR_GAIN = 1 / 3  # a plan that leaves less than this share is tried before others are worked out

# Numbers read off sample points
ROUNDING = Fraction(1, 10**9)
MAX_SHARES = 6
SHARE_STEP = Fraction(1, 50)

# Sums of squares
MAX_UNKNOWNS, MAX_SQUARES_DEGREE, MAX_WEIGHT_FACTORS, MAX_BASIS = 12, 8, 3, 70
MAX_REDUCTIONS = 4
SQUARES_UNITS = 0.01  # for each coefficient of the equations

# Enclosures
LINE_UNITS, BOX_UNITS = 500, 700
BOX_BITS = 96
MAX_BOX_DEPTH = 48

# Integers
FEW_CASES, MAX_CASES, MAX_ENUMERATED_CASES = 8, 24, 400
SPOT_CHECKS = 200
MAX_SHIFT = 4  # between the factors of a telescoping product that cancel
MAX_MODULUS = 4
MAX_INDUCTIONS = 4  # pairs of a variable and its first value
TILTS = (Fraction(1, 2), Fraction(1, 3), Fraction(1, 4))  # in Chernoff's bound, before the best one
MAX_GAPS = 4
EXTRA_BASE_CASES = (0, 1, 2, 4, 8, 16, 64)
STIRLING_ORDERS = (0, 1, 2, 4)
FIRST_TERMS = (0, 1, 2, 4, 8, 16, 32, 128, 512, 4096)  # of a series, before its tail is bounded
MAX_WRITTEN_TERMS = 40


# What is tried after a failure, to tell the author where the trouble lies
CLOSEST_UNITS, TRIAL_UNITS, MAX_TRIALS = 90, 300, 3
TRIAL_CUTS = (1, 0, -1, 10, 1000)
