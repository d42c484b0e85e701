"""The trusted checker. It reads each statement as written, does no search, and alone makes verdicts.

The logic is total: an operation outside its domain has the value 0, and every rule and axiom carries the guards
that make it true under that reading. That a claim never leaves its domain is a separate obligation (`domain`).

    signature, statements     the names of a proof, and what its steps say about them
    derivation     from a statement and an outline of its proof to obligations
    obligations, verdict      from evidence on an obligation to a status
    certificate    goals and certificates, as plain data
    lemmas, schemas           instances of axioms and of earlier steps
    rules, logic, series      the certificate rules, and `check`
    lowering       notation in terms of a few core operations
    domain         what must hold for a term to be defined
    canonical      an unconditional normal form, which decides when two atoms are the same
    intervals, evaluate, boxes     exact and Arb arithmetic; enclosures over a box
    field, calculus           identities of rational functions; derivatives, and where they are valid
    smt            the encoding for z3
"""

from checkers.language.operators import load_theories

load_theories()
