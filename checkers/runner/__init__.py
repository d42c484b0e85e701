"""Runs the search and the kernel over whole proofs, in workers that can be killed.

api                      `prove` and `check`
loading, sources         finding a proof, and running its files
edits                    the steps that an edit bears on
settings                 limits, and values for the constants
pool, worker             worker processes with time and memory limits
forking, spawning        the two ways to start one
examine, failure         what a worker does with one step, and how it explains one that fails
checker, assemble        many steps through one pool; from findings to a result
claims                   single claims and files of problems
store, replay, opinion   stored certificates, their replay by the kernel alone, and cvc5
"""

import checkers.report  # noqa: F401  (so that results can be printed)
