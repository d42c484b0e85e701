"""Routine rules for probabilities and means: inclusion, complement, union, independence and symmetry."""

from collections.abc import Callable, Iterator

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.signature import symbols_in
from checkers.kernel.statements import Writing
from checkers.language.terms import (
    ONE,
    ZERO,
    Symbol,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    disj,
    eq,
    le,
    lt,
    negate,
    renamed,
    subterms,
)
from checkers.search import tuned
from checkers.search.atoms import lemma
from checkers.search.premises.indexed import with_body
from checkers.search.premises.indices import Guard
from checkers.search.premises.offers import AIMED_COST, GUESS_COST, INSIDE_COST, RULE_COST, Premise, Rules
from checkers.search.premises.pool import Fact
from checkers.search.premises.saturation import Saturation
from checkers.search.premises.shapes import RELATIONS, atoms_in, difference, head, lower_bounds

_MOST_PAIRED = 8

Offers = Iterator[tuple[float, tuple[Lemma, ...]]]


class Events(Rules):
    def __init__(self, gathered: Saturation) -> None:
        super().__init__(gathered)
        self.spellings: dict[Term, Term] = {}  # the first event that came to each, with its names written out
        self.compared: list[tuple[Term, float]] = []

    def on_atom(self, atom: Term, cost: float) -> None:
        sources: dict[str, Callable[..., Offers]] = {"P": self._chance, "E": self._mean}
        sources |= {"average": self._average, "integrable": _finite}
        if atom.op == "integrable" and self.gathered.meanings.is_finitary(atom.args[0]):
            return
        for extra, facts in sources[atom.op](*atom.args) if atom.op in sources else self._independence(atom):
            self.offer(cost + extra, *facts)
        if atom.op in ("sum", "E", "average") and atom.sort == "number":
            self._lower_powers(atom, cost)
        if atom.op == "P":
            self._compare(atom.args[0], cost)
            for premise in list(self.gathered.premises):
                self._on_the_event(atom, cost, premise)
        for other, other_cost in self.gathered.known("E")[:_MOST_PAIRED] if atom.op == "E" else ():
            if (a := atom.args[0]).op == "app" and head(a) == head(b := other.args[0]) and a != b:
                self.offer(max(cost, other_cost) + GUESS_COST, lemma("renumbered", a, b), lemma("same_mean", a, b))

    def _lower_powers(self, whole: Term, cost: float) -> None:
        """The square of a sign is 1, and that of a Bernoulli entry is the entry."""
        whole = renamed(whole, self.indices.generic(whole)) if whole.op == "sum" else whole
        monomial = next(iter(polynomial(body := whole.args[0])), ())
        laws = ((atom, n, self._law(atom)) for atom, n in monomial if n > 1)
        lowered = {atom: n % 2 if law == "sign" else 1 for atom, n, law in laws if law in ("sign", "bernoulli")}
        if lowered:
            after = monomial_term((atom, lowered.get(atom, n)) for atom, n in monomial)
            supports = tuple(lemma("support", atom) for atom in lowered)
            proof = Certificate("smt", lemmas=supports, data=("nlsat", tuned.EFFORT))
            self.offer(cost + INSIDE_COST, Fact(eq(body, after), proof=proof), is_glue=True)
            self.offer(cost + INSIDE_COST, *with_body(whole, after))

    def _compare(self, event: Term, cost: float) -> None:
        """With the other events, and with their complements. One spelling of each is enough."""
        plain = canonical(Writing(self.gathered.meanings, lambda _: True).of(event))
        if (first := self.spellings.setdefault(plain, event)) != event:
            self.offer(cost + GUESS_COST, lemma("inclusion", first, event), lemma("inclusion", event, first))
            return
        opposite = self.spellings.get(canonical(negate(plain)))
        self.offer(cost + RULE_COST * (opposite is None), lemma("complement", event))
        for other, other_cost in sorted(self.compared, key=lambda pair: pair[1])[:_MOST_PAIRED]:
            if other not in (event, opposite) and not self._reads(event).isdisjoint(self._reads(other)):
                self.offer(max(cost, other_cost) + RULE_COST, lemma("inclusion", event, other))
                self.offer(max(cost, other_cost) + RULE_COST, lemma("inclusion", other, event))
        self.compared += [(event, cost)] * (opposite is None)

    def on_aim(self, relation: Term, guard: Guard, cost: float, within: Term | None) -> None:
        """One probability is to be below another."""
        for p in map(polynomial, lower_bounds(relation)):
            chances = [(c, m[0][0].args[0]) for m, c in p.items() if len(m) == 1 == m[0][1] and m[0][0].op == "P"]
            if len(chances) == 2 and chances[0][0] * chances[1][0] < 0:
                (_, small), (_, large) = sorted(chances, key=lambda pair: pair[0])
                self.offer(cost + AIMED_COST, lemma("inclusion", small, large), guard=guard)
            elif len(chances) == 2 and () in p:
                (c, a), (_, b) = chances
                pair = (negate(a), b) if c > 0 else (a, negate(b))
                facts = lemma("complement", a if c > 0 else b), lemma("inclusion", *pair)
                self.offer(cost + AIMED_COST, *facts, guard=guard)

    def on_premise(self, premise: Premise) -> None:
        for atom, cost in self.gathered.known("P")[:_MOST_PAIRED]:
            self._on_the_event(atom, cost, premise)

    def _on_the_event(self, atom: Term, cost: float, premise: Premise) -> None:
        """A step that holds on some event makes what it says at least as likely as that event."""
        needs = [c for c in premise.conditions if c.random]
        if atom.op == "P" and needs and premise.is_stated and premise.claim.op in RELATIONS:
            own, stated = ({a for a in atoms_in(t) if a.random} for t in (atom.args[0], premise.claim))
            if own and own == stated:
                self.offer(max(cost, premise.cost - GUESS_COST), lemma("inclusion", conj(*needs), atom.args[0]))

    def _reads(self, term: Term) -> set[Symbol]:
        return {s for s in symbols_in(*self.gathered.meanings.signature.beneath(term)) if s.random}

    def _independence(self, atom: Term) -> Offers:
        """From the entries of the sources that each quantity reads."""
        checker = {"independent": "separate", "same_law": "renumbered", "redrawn": "resampled"}.get(atom.op)
        if checker or atom.op == "split_at_row":
            yield 0, (lemma(checker or "apart_from_row", *atom.args),)
        elif atom.op == "independent_terms":
            yield 0, (lemma("separate_terms", atom),)

    def _chance(self, event: Term) -> Offers:
        opposite = negate(event)
        if not event.random:
            return
        if self.gathered.meanings.is_defined(event):
            body = self.gathered.meanings.body(event)
            yield 0, (lemma("inclusion", event, body), lemma("inclusion", body, event), lemma("chance_bounds", body))
        elif event.op == "and":
            yield 0, (lemma("product", *event.args),)
        elif event.op == "or":
            yield 0, (lemma("union", event.args[0], disj(*event.args[1:])),)
            yield GUESS_COST, (lemma("disjoint", event.args[0], disj(*event.args[1:])),)
        elif opposite.op == "and":
            yield RULE_COST, (lemma("inclusion", event, disj(*map(negate, opposite.args))),)
        elif (
            event.op in ("lt", "le")
            and any(a.op == "abs" for a in atoms_in(event))
            and len(bounds := lower_bounds(opposite)) > 1
        ):
            cases = ((le if event.op == "le" else lt)(bound, 0) for bound in bounds)
            yield RULE_COST, (lemma("inclusion", event, disj(*cases)),)
        elif event.op == "forall" and not any(end.random for end in event.args[2:]):
            yield GUESS_COST, (lemma("independent_events", abstracted(*event.args[:2]), *event.args[2:]),)
        elif opposite.op == "forall" and not any(end.random for end in opposite.args[2:]):
            cases_ = abstracted(negate(body_at(opposite, opposite.args[1])), opposite.args[1])
            yield 0, (lemma("union_terms", cases_, *opposite.args[2:]),)
            yield GUESS_COST, (lemma("disjoint_terms", cases_, *opposite.args[2:]),)
        elif event.op == "eq":
            p = difference(event)
            for entry, c in ((m[0][0], c) for m, c in p.items() if len(m) == 1 and self._law(m[0][0]) == "uniform"):
                yield 0, (lemma("uniform", entry, canonical(entry - (event.args[1] - event.args[0]) / c)),)

    def _law(self, entry: Term | Symbol) -> str:
        signature = self.gathered.meanings.signature
        symbol = entry if isinstance(entry, Symbol) else entry.value
        return signature.declarations[symbol].law if signature.kind(entry) == "source" else ""

    def _mean(self, quantity: Term) -> Offers:
        if quantity.op == "average":
            yield RULE_COST, (lemma("average_tower", *quantity.args),)
        if quantity.op == "ite" and quantity.args[1:] == (ONE, ZERO):
            yield INSIDE_COST, (lemma("mean_indicator", quantity.args[0]),)
        for a, b in _factorings(quantity):
            yield RULE_COST, (lemma("product", a, b),)

    def _average(self, quantity: Term, row: Term) -> Offers:
        for source in (s for s in symbols_in(quantity) if self._law(s) == "sign" and s.arity):
            yield RULE_COST, (lemma("symmetry", quantity, row, source()),)
        factors = next(iter(polynomial(quantity)), ()) if quantity.sort == "number" else ()
        fresh = [f for f in factors if any(t.op == "app" and t.args[:1] == (row,) for t in subterms(f[0]))]
        known, drawn = monomial_term(f for f in factors if f not in fresh), monomial_term(fresh)
        is_plain = all(self._law(atom) for atom, _ in fresh)
        yield INSIDE_COST if is_plain else GUESS_COST, (lemma("average_factor", known, drawn, row),)


def _factorings(quantity: Term) -> list[tuple[Term, Term]]:
    """Each factor of a product, with the others."""
    m = next(iter(p)) if len(p := polynomial(quantity)) == 1 and quantity.sort == "number" else ()
    parts = [(monomial_term([f]), monomial_term(g for g in m if g != f)) for f in m if len(m) > 1]
    return parts[:1] if len(parts) == 2 else parts


def _finite(quantity: Term) -> Offers:
    """A linear combination or a sum has a finite mean if its parts do."""
    p = polynomial(quantity)
    if quantity.sort != "number" or not quantity.random:
        return
    if quantity.op == "sum":
        yield 0, (lemma("integrable_sum", abstracted(*quantity.args[:2]), *quantity.args[2:]),)
    first = next(m for m in p if any(atom.random for atom, _ in m)) if p else ()
    part = monomial_term(f for f in first if f[0].random)
    if part != quantity:
        scale = p[first] * monomial_term(f for f in first if not f[0].random)
        rest = sum((c * monomial_term(m) for m, c in p.items() if m != first), call("mul", 0, 0))
        yield 0, (lemma("integrable_linear", part, rest, scale, 1),)
