"""What a report holds for the kernel, and how `replay` reads the statements back from the report's own text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from checkers.kernel.certificate import require
from checkers.kernel.signature import Declaration, Signature, described, symbols_in
from checkers.kernel.statements import Statement
from checkers.kernel.verdict import Theorem
from checkers.language.operators import OPERATORS
from checkers.language.parser import is_written, parse, parse_claim
from checkers.language.terms import BINDERS, ORIGIN, Symbol, Term, num, subterms, var, variables
from checkers.results import (
    IS_RANDOM,
    NOT_BUILT_IN,
    OTHER_LETTERS,
    READS_ONLY,
    DefinitionResult,
    Formula,
    ProofResult,
    StepResult,
    requirement_note,
)

Data = Mapping[str, Any]


@dataclass(frozen=True)
class Basis:
    """What the kernel says that one step relies on, in names and words."""

    steps: frozenset[str] = frozenset()
    axioms: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    presumed: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, theorem: Theorem) -> Self:
        quantities = (dict.fromkeys(map(_unshifted, each)) for each in (theorem.assumed, theorem.presumed))
        assumed, presumed = (tuple(f"E({x}) is finite" for x in each) for each in quantities)
        presumed += tuple(f"{name} is differentiable" for name in theorem.differentiable)
        return cls(theorem.steps, tuple(sorted(theorem.axioms)), assumed, presumed, theorem.replaced)


def _unshifted(quantity: Term) -> Term:
    """Y, for a*Y + b. If its mean is finite, so is the quantity's."""
    random = [arg for arg in quantity.args if arg.random]
    is_linear = quantity.op in ("add", "sub", "neg", "mul") or (quantity.op == "div" and quantity.args[0].random)
    return _unshifted(random[0]) if is_linear and len(random) == 1 else quantity


def with_assumptions(steps: Iterable[StepResult]) -> tuple[StepResult, ...]:
    """Each step, premises first, with what it assumes itself and what those beneath it pass on.

    A citation speaks of one function. To put another in what rests on it is to assume that it holds for all.
    """
    passed_on: dict[str, list[str]] = {}
    cited: dict[str, dict[tuple[str, str], bool]] = {}  # each citation beneath and function, and whether it is replaced
    done = []
    for step in steps:
        # A library's fact shows no more than any use of it has to.
        presumed = () if step.formal.get("own_names") else step.formal.get("presumed", ())
        replaced = step.formal.get("replaced_in", ())
        functions = ", ".join(sorted({name for _, name in replaced}))
        caveat = f", also with what '{step.id}' puts for {functions}" if functions else ""
        beneath = (text + caveat for id in step.uses for text in passed_on[id])
        passed_on[step.id] = list(dict.fromkeys([*step.formal.get("assumed", ()), *beneath]))
        found = {(step.id, name): False for name in step.formal.get("cited_of", ())}
        for pair, is_replaced in (item for id in step.uses for item in cited[id].items()):
            found[pair] = is_replaced or found.get(pair, False)
        cited[step.id] = found | {pair: True for id, name in replaced for pair in cited.get(id, ()) if pair[1] == name}
        general = (f"'{id}' holds for every {name}" for id, name in filter(cited[step.id].get, cited[step.id]))
        done.append(replace(step, assumes=tuple(dict.fromkeys([*presumed, *passed_on[step.id], *general]))))
    return tuple(done)


def _cited_of(step: Statement) -> list[str]:
    return [symbol.name for symbol in step.names.arbitrary_in(*step.written)] if step.kind == "cited" else []


def equations(symbol: Symbol, declared: Declaration) -> list[tuple[Term, Term]]:
    """The sides of x(start) == initial and of x(t + 1) == body."""
    sides = ((num(declared.start), declared.initial), (symbol.parameters[0] + 1, declared.body))
    return [(symbol(index), value) for index, value in sides if value]


def sorts_of(names: Signature) -> dict[str, str]:
    return {name: variable.op for name, variable in names.terms.items()}


def name_data(declared: Declaration) -> dict[str, Any]:
    law = {"law": declared.law, "parameter": declared.body and str(declared.body)} if declared.law else {}
    parameters = [[p.value, p.op] for p in declared.parameters]
    data: dict[str, Any] = {
        "kind": declared.kind,
        "sort": declared.sort,
        "random": declared.random,
        "parameters": parameters,
    }
    data |= {"start": declared.start} if declared.initial else {}
    data |= {"depends_on": [v.value for v in declared.depends_on]} if declared.depends_on else {}
    return {**data, **law, **({"reads": list(declared.reads)} if declared.reads else {})}


def step_data(step: Statement, declared: int, basis: Basis, is_own: bool) -> dict[str, Any]:
    """`declared` counts the names that the step's text can see. A fact from a library brings its own."""
    functions = {s.name: name_data(d) for s, d in step.names.declarations.items()} if not is_own else {}
    data = {
        "requires": list(map(str, step.requires)),
        "may_be_empty": step.may_be_empty,
        "assumed": list(basis.assumed),
        "presumed": list(basis.presumed),
        "replaced_in": list(map(list, basis.replaced)),
        "cited_of": is_own and _cited_of(step),
        "own_names": not is_own and {"variables": sorts_of(step.names), "functions": functions},
    }
    return {"kind": step.kind, "declared": declared, **{name: value for name, value in data.items() if value}}


def read_signature(report: ProofResult) -> Signature:
    """The report's names and statements. Raises Rejected, or one of MALFORMED, if they do not make sense."""
    names = _variables(report.formal["variables"], [c.name for c in report.constants])
    pending, libraries = list(reversed(report.definitions)), dict[str, Signature]()
    for step in report.steps:
        while len(names.symbols) < step.formal["declared"] and not step.formal.get("own_names"):
            _declare(names, pending.pop())
        own = step.formal.get("own_names")
        home = libraries.setdefault(repr(own), _library(own)) if own else names
        names.add(_statement(step, home))
        if own:  # a library's step may use the library steps before it, and none of the proof's own
            for earlier in (
                s for s in names.statements.values() if s.names is not names and s.id not in home.statements
            ):
                home.add(earlier)
    for definition in reversed(pending):
        _declare(names, definition)
    for step in report.steps:
        noted = tuple(note for note in step.notes if note.startswith(OTHER_LETTERS))
        require(noted == letters_note(names.statements[step.id], names), f"{step.id} has letters of its own, unsaid")
    return names


def _variables(sorts: Mapping[str, str], constants: Iterable[str] = ()) -> Signature:
    names, constants = Signature(), set(constants)
    for name, sort in sorts.items():
        require(sort in ("real", "int", "vector"), f"{sort!r} is no sort")
        names.declare_variable(var(name, sort), name in constants)
    return names


def _library(data: Data) -> Signature:
    names = _variables(data["variables"])
    for name, formal in data["functions"].items():
        require(names.is_arbitrary(_declared(names, name, formal, None, ())), "a library has a name of its own")
    return names


def _declared(names: Signature, name: str, data: Data, body: str | None, given: Iterable[Formula]) -> Symbol:
    require(
        data["kind"] in ("definition", "recurrence", "source", "function", "variable", "quantity"),
        "no such kind of name",
    )
    parameters, scope = tuple(var(*pair) for pair in data["parameters"]), names.scope()
    require(all(p.is_variable and (not body or names.terms[p.value] == p) for p in parameters), "not a parameter")
    formula, domain = parse(body, scope) if body else None, tuple(parse_claim(g.text, scope) for g in given)
    rest = data.get("law", ""), tuple(data.get("reads", ()))
    fixed = tuple(names.terms[name] for name in data.get("depends_on", ()))
    return names.declare(
        Declaration(
            data["kind"], name, parameters, data["sort"], bool(data["random"]), formula, domain, *rest, depends_on=fixed
        )
    )


def _recurrence(names: Signature, shown: DefinitionResult) -> None:
    data, scope = shown.formal, names.scope()
    parameters = tuple(names.terms[name] for name, _ in data["parameters"])
    draft = Declaration(
        "recurrence", shown.id, parameters, data["sort"], bool(data["random"]), start=int(data["start"])
    )
    first, rule = (equation.partition(" := ")[2] for equation in shown.statement.text.split("; "))
    body = parse(rule, replace(scope, symbols={**scope.symbols, shown.id: draft.draft}))
    initial = ORIGIN if first == "0" and body.sort == "vector" else parse(first, scope)
    symbol = names.declare(
        replace(draft, body=body, initial=initial, given=tuple(parse_claim(g.text, scope) for g in shown.given))
    )
    text = "; ".join(f"{a} := {b}" for a, b in equations(symbol, names.declarations[symbol]))
    require(text == shown.statement.text, f"the name {shown.id} is not what the report shows")
    _require_shown(symbol, names, shown)


def _declare(names: Signature, shown: DefinitionResult) -> None:
    if shown.formal["kind"] == "recurrence":
        return _recurrence(names, shown)
    head, _, body = shown.statement.text.partition(" := ")
    is_formula = shown.formal["kind"] == "definition"
    symbol = _declared(names, shown.id, shown.formal, body or shown.formal.get("parameter"), shown.given)
    declared = names.declarations[symbol]
    words = shown.description if declared.kind == "quantity" else "" if is_formula else described(declared)
    is_as_shown = (head, bool(body), shown.description) == (str(symbol()), is_formula, words)
    require(is_as_shown, f"the name {shown.id} is not what the report shows")
    noted = tuple(note for note in shown.notes if note.startswith((READS_ONLY, IS_RANDOM)))
    require(noted == reading_note(declared), f"the report does not show what {shown.id} reads")
    require(declared.kind != "quantity" or declared.sort == "real", f"the quantity {shown.id} is not a real number")
    _require_shown(symbol, names, shown)


def _require_shown(symbol: Symbol, names: Signature, shown: DefinitionResult) -> None:
    is_alike = (shown.depends_on, shown.sorts) == (tuple(p.value for p in symbol.parameters), parameter_sorts(symbol))
    require(is_alike, f"the parameters of {shown.id} are not of the sorts that the report shows")
    _require_namesakes(shown, symbol(), *names.declarations[symbol].texts)


def _require_namesakes(shown: StepResult | DefinitionResult, *terms: Term) -> None:
    noted = tuple(note for note in shown.notes if note.endswith(NOT_BUILT_IN))
    require(noted == namesake_notes(*terms), f"the report does not say which functions in {shown.id} are built in")


def _statement(shown: StepResult, names: Signature) -> Statement:
    data, scope = shown.formal, names.scope()
    claim, *given = (parse_claim(formula.text, scope) for formula in (shown.statement, *shown.given))
    requires = tuple(parse_claim(text, scope) for text in data.get("requires", ()))
    flags = bool(shown.almost_surely), bool(data.get("may_be_empty"))
    statement = Statement(shown.id, data["kind"], claim, tuple(given), names, requires, *flags)
    require(shown.integers == integers_of(statement), f"the integers of {shown.id} are not those that the report shows")
    require(shown.almost_surely == judgement(statement), f"the report does not say in what sense {shown.id} holds")
    require(data["kind"] in ("claim", "definition", "cited", "tested"), "no such kind of step")
    is_shown = data["kind"] == "cited" or set(requirement_note(map(str, requires))) <= set(shown.notes)
    require(is_shown, f"{shown.id} has hypotheses that the report does not show")
    _require_namesakes(shown, *statement.written)
    is_listed = data.get("own_names") or data.get("cited_of", []) == _cited_of(statement)
    require(is_listed, f"the report does not list the functions that {shown.id} is cited of")
    return statement


def integers_of(step: Statement) -> tuple[str, ...]:
    """Also those that are bound, here or in a definition, where the text would read the same of a real."""
    terms = (*step.given, step.claim)
    bound = (x for text in step.names.beneath(*terms) for x in _bound_by_sort(text))
    return tuple(dict.fromkeys(v.value for v in (*step.names.free_variables(*terms), *bound) if v.op == "int"))


@lru_cache(maxsize=1 << 10)
def _bound_by_sort(text: Term) -> tuple[Term, ...]:
    binders = (t for t in subterms(text) if t.op in BINDERS)
    return tuple(t.args[1] for t in binders if any(takes[1] != "int" for takes, _ in OPERATORS[t.op].cases))


def parameter_sorts(symbol: Symbol) -> tuple[str, ...]:
    """Such as "i, j integer". The text of a definition would read the same if they were real."""
    words = {"int": "integer", "vector": "vector"}
    groups = {word: [p.value for p in symbol.parameters if p.op == sort] for sort, word in words.items()}
    return tuple(f"{', '.join(group)} {word}" for word, group in groups.items() if group)


def namesake_notes(*terms: Term) -> tuple[str, ...]:
    """For each of the user's functions in these terms that prints like a built-in one."""
    words = {operator.word for name, operator in OPERATORS.items() if is_written(name)}
    names = sorted({s.name for s in symbols_in(*terms) if s.parameters and s.name in words})
    return tuple(f"Here {name}(...) {NOT_BUILT_IN}" for name in names)


def letters_note(step: Statement, names: Signature) -> tuple[str, ...]:
    """For a step from another proof, those of its letters that could be taken for something else in this one."""
    if step.names is names:
        return ()
    others = [
        f"{x.value} is a {x.sort} that is not random"
        for x in variables(*step.written)
        if x.value in names.symbols or names.terms.get(x.value, x).sort != x.sort
    ]
    shared = (s for s in symbols_in(*step.written) if s.name in names.symbols or s.name in names.terms)
    others += (f"{s.name} is {described(step.names.declarations[s])}" for s in shared)
    return (f"{OTHER_LETTERS} {'; '.join(others)}.",) if others else ()


def reading_note(declared: Declaration) -> tuple[str, ...]:
    if declared.reads:
        return (f"{READS_ONLY} {', '.join(declared.reads)}.",)
    return (IS_RANDOM,) if declared.kind == "quantity" and declared.random else ()


def judgement(step: Statement) -> bool | None:
    """Whether it holds only almost surely, or None if nothing in it is random."""
    return step.almost_surely if any(t.random for t in step.written) else None
