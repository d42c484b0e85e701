"""The search for proofs of real inequalities.

roots, samples     where a term vanishes; points of a goal's range, which guide every choice
normal, forms      terms as factored rational functions of independent atoms
plans, engine      certificates with holes, and the search that fills them
moves              which move is tried when
cases, signs, premises, products, slopes, changes, estimates, line, bisection     the moves
"""
