"""The trusted checker. `verdict.judge` is the only maker of verdicts, and it does no search.

The logic is total: an operation outside its domain has the value 0, and every rule and lemma carries the guards
that make it true under that reading. That a claim never leaves its domain is a separate obligation (`domain`).

    certificate   goals and certificates, as plain data
    lowering      the surface language in terms of a few core operations
    domain        what must hold for a term to be defined
    canonical     an unconditional normal form, which decides when two atoms are the same
    intervals, evaluate, boxes     exact and Arb arithmetic; enclosures over a box
    field         identities of rational functions
    calculus      derivatives, and where they are valid
    lemmas, sums  true statements about each function
    series        rules that compare sums and decide convergence
    smt           the encoding for z3
    rules         the certificate rules and `check`
    obligations, verdict           from a claim to goals; from evidence to a status
"""
