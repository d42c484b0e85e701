"""Finds certificates and counterexamples. Nothing here is trusted.

strategy, schedule       the entry points for scalar goals, and which tactic is tried when
engine, plans, context   the tactic engine, the plans that tactics propose, and what they may ask about a goal
tuned                    the numbers that steer it all
real/, discrete/         tactics for real inequalities; for integers, sums, series and factorials
inspection, routine      goals that need no idea
refine, instances, solver     z3, with the lemmas that its spurious models call for
witness/                 counterexamples
"""
