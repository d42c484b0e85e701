"""A generic index for each range. What is shown at it, assuming only that it is in the range, holds throughout."""

from collections import defaultdict

from checkers.kernel.canonical import canonical
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, call, conj, conjuncts, extent, implies, var

Guard = tuple[Term, ...]


class Indices:
    def __init__(self) -> None:
        self.ranges: dict[Term, Guard] = {}  # each may mention only the indices before it
        self._by_ends: dict[tuple[object, ...], list[Term]] = defaultdict(list)

    def generic(self, binder: Term, *others: Term) -> Term:
        """An index for the binder's range, of which neither it nor the other terms speak."""
        sort, around = binder.args[1].op, (binder, *others)
        taken = binder.free.union(*(t.free for t in (*others, *self.scope(*around))))
        is_ranged = sort == "int" and len(binder.args) > 2
        indices = self._by_ends[sort, *map(canonical, binder.args[2:] if is_ranged else ())]
        if (index := next((x for x in indices if x not in taken), None)) is None:
            indices.append(index := var(f"i#{len(self.ranges)}", sort))
            self.ranges[index] = conjuncts(lower(extent(binder, index))) if is_ranged else ()
        return index

    def scope(self, *terms: Term) -> Guard:
        """That each generic index in the terms is in its range."""
        names, found = set[Term]().union(*(t.free for t in terms)), list[Term]()
        for index, own in reversed(self.ranges.items()):
            if index in names:
                names.update(*(f.free for f in own))
                found[:0] = own
        return conjuncts(*found)

    def closed_once(self, claim: Term) -> Term | None:
        """The claim for all values of its innermost generic index, if it has one."""
        index = next((x for x in reversed(self.ranges) if x in claim.free), None)
        if index is None:
            return None
        if len(own := self.ranges[index]) == 2:
            return call("forall", claim, index, own[0].args[0], own[1].args[1])
        return call("forall/2", implies(conj(*own), claim), index)
