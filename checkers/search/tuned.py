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
SMALL_UNITS = 0.1  # to encode a hypothesis, or to evaluate a goal at one integer
PART_UNITS, FACTORING_UNITS, BOX_UNITS_PER_PART = 1 / 4, 1 / 6, 1 / 60  # for each hypothesis, lemma or subterm
EMPTY_RANGE_COST = 4  # times that of drawing points where there are some
SLIDE_UNITS = 1.5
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
HIGH_DEGREE = 12
MAX_PARTS = 6  # of a claim, that one tactic goes through
MAX_NAMED = 4  # repeated parts
FEW_HYPOTHESES = 12
SMALL_HYPOTHESIS = 12  # subterms
MAX_SIGN_LEMMAS = 80
MAX_MONOMIALS = 60

# Weights of goals, as `factoring.weight` guesses them
FUNCTION_WEIGHT, NESTING_WEIGHT, LOG_POWER_WEIGHT = 4, 3, 6  # beside 1 for each term of a sum
EASY_SHARE = 1 / 4  # of that, for what is only algebra
LIGHT, HEAVY = 12, 20
UNFACTORED_WEIGHT = 1000
LOCAL_WEIGHT = 7  # an expansion at a point where the sides touch
TIE_BREAK, ANCHOR_WEIGHT, CUT_WEIGHT, RECIPROCAL_WEIGHT, TAIL_WEIGHT = 1 / 8, 0.5, 2, 4, 6  # added by such a plan
DETOUR = 10  # added by one that seldom pays
SEPARATING_GAIN, SIGN_SPLIT_GAIN = 0.4, 1.3  # products become sums, or a root of a sum is split; a split on a sign
CANCELLING_GAINS = (1.2, 2)  # a hypothesis is subtracted, and an atom goes; or stays in another place
ELIMINATING_GAINS = (0.2, 0.5)  # the same for a variable that one hypothesis links to others; or several do
FACTORING_GAIN = 0.8  # the share of a goal's weight that factoring is taken to leave
APPROXIMANT_GAIN = 0.6  # an approximant goes early only if it leaves less than this share
SETBACK = 1.2  # a plan that multiplies a heavy goal's weight by more than this waits
APPROXIMANT_WEIGHT, APPROXIMANT_UNITS = 3, 1500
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
TAYLOR_ORDERS, TAYLOR_DEPTH = (3, 7), 3  # the higher order from this depth on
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
