"""Finds, for each relation of a display, what the document has said that bears on it and is still in force."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from checkers.language.errors import InputError
from checkers.language.tokens import NAME
from checkers.messages import suggestion
from checkers.tex import cues
from checkers.tex.cases import governs, is_case, is_special_case, opposed, part_cases, restricts
from checkers.tex.directives import Instruction, formulas_in, instruction
from checkers.tex.facts import Fact, ends_of_chains, facts_of, last_side, typed_facts
from checkers.tex.formula import Notation, infer_notation, name_of
from checkers.tex.structure import Block, Directive, Document, Formula, Notice, Reference, Sentence

# How far back a link looks, which keeps the time linear in the document's length.
RECENT_FORMULAS, RECENT_HYPOTHESES, STANDING_PER_LETTER = 40, 60, 8
_DEFINITION_DEPTH = 3
_OPEN_TEXT = ("document", "chapter", "section")
_EXPLAINS = re.compile(r"\b(in)?equalit|\b(step|line)s?\b|^ ?here\b")
_LABEL = re.compile(r"\\(?:eq|[cC]|auto)?ref ?\{([^{}]*)\}")
ASSUME_OPTION = Formula("", "--assume", 0, 0)


@dataclass(eq=False)
class Target:
    """A relation of a display. `context` is nearest first; `named` is what the text refers to beside it."""

    fact: Fact
    notation: Notation
    context: tuple[Fact, ...] = ()
    named: tuple[Fact, ...] = ()
    chain: int = 1  # How many links its chain has.
    cites: bool = False  # The text gives a reason that could not be followed.
    dismissal: str | None = None


@dataclass
class _Scope:
    supposed: list[Fact] = field(default_factory=list)
    derived: deque[Fact] = field(default_factory=lambda: deque(maxlen=RECENT_FORMULAS))
    declared: list[Instruction] = field(default_factory=list)
    before: str = ""


@dataclass
class _Pending:
    target: Target
    labels: list[str]
    block: Block


def find_targets(document: Document, assumptions: Sequence[str] = ()) -> tuple[list[Target], list[Notice]]:
    """Raises InputError if one of the user's assumptions cannot be read."""
    finder = _Finder(document)
    for text in assumptions:
        for latex in formulas_in(document.expand(text) if "\\" in text else text):
            finder.assumed += finder.numbered(typed_facts(latex, ASSUME_OPTION, finder.notation))
    for at, sentence in enumerate(document.sentences):
        finder.read(
            sentence, document.sentences[max(at - 1, 0)], document.sentences[min(at + 1, len(document.sentences) - 1)]
        )
    return finder.finish(), finder.warnings


class _Finder:
    def __init__(self, document: Document) -> None:
        self.notation = infer_notation([formula.latex for formula in document.formulas], document.prose)
        self.notations = dict(_chapter_notations(document, self.notation))
        self.warnings: list[Notice] = []
        self.assumed: list[Fact] = []
        self.scopes: defaultdict[Block, _Scope] = defaultdict(_Scope)
        self.standing: defaultdict[str, deque[Fact]] = defaultdict(lambda: deque(maxlen=STANDING_PER_LETTER))
        self.at_statement: dict[Block, list[Fact]] = {}
        self.homes: dict[Fact, Sentence] = {}
        self.by_label: defaultdict[str, list[Fact]] = defaultdict(list)
        self.labels = {label for block in document.blocks for label in block.labels}
        self.labels.update(label for display in document.displays for label in display.labels)
        self.pending: list[_Pending] = []
        self.instructions: list[tuple[Directive, Instruction]] = []
        self.names: set[str] = set()
        self.count = 0
        self.chapter: Block | None = None

    def numbered(self, facts: list[Fact]) -> list[Fact]:
        for fact in facts:
            self.count += 1
            fact.number = self.count
        return facts

    def read(self, sentence: Sentence, previous: Sentence, following: Sentence) -> None:
        block, text = sentence.block, cues.text_of(sentence)
        scope = self.scopes[block]
        self.enter(block)
        typed = [fact for part in sentence.parts if isinstance(part, Directive) for fact in self.obey(part, block)]
        facts = self.numbered(typed + facts_of(sentence, self.notation_in(block), scope.before))
        self.homes.update(dict.fromkeys(facts, sentence))
        self.names.update(name for fact in facts for name in fact.names)
        part_cases(facts)
        self.close_cases(scope, sentence, text, facts)
        supposed = [fact for fact in facts if fact.is_supposed or fact.role == "prose"]
        for fact in supposed:
            self.supersede(scope, fact)
        scope.supposed += supposed
        cases = tuple(f for f in scope.supposed if is_case(f))
        for fact in facts:
            if fact.cue not in ("if", "for", "with"):
                near = (c for c in cases if fact.role == "derived" or (c in facts and restricts(c, fact)))
                fact.conditions = tuple(c for c in near if governs(c, fact, facts))
        for display in (formula for formula in sentence.formulas if formula.environment):
            own = [fact for fact in facts if fact.formula is display and fact.link]
            self.add_targets(display, own, facts, sentence, _references(sentence, previous, following))
            scope.before = last_side(display, [fact.link for fact in own if fact.link])
        facts += self.numbered([fact for fact in ends_of_chains(facts, self.notation_in(block)) if fact.readings])
        self.homes.update(dict.fromkeys(facts, sentence))
        scope.derived.extend(fact for fact in facts if fact.role == "derived")
        self.record(sentence, facts)
        scope.supposed[:] = [f for f in scope.supposed if not self.ends_here(f, facts)][-RECENT_HYPOTHESES:]

    def enter(self, block: Block) -> None:
        chapter = _chapter_of(block)
        if chapter is not self.chapter:
            self.chapter = chapter
            for facts in self.standing.values():
                for fact in [fact for fact in facts if not fact.is_standing]:
                    facts.remove(fact)
        if block.kind == "statement" and block not in self.at_statement:
            self.at_statement[block] = [f for b in block.outward() for f in reversed(self.scopes[b].supposed)]

    def obey(self, directive: Directive, block: Block) -> list[Fact]:
        place = Formula("", directive.file, directive.line, directive.line)
        try:
            order = instruction(directive.text)
            if order.verb == "assume":
                return [fact for text in order.items for fact in typed_facts(text, place, self.notation_in(block))]
            if order.verb == "declare":
                if unread := [item for item in order.items if not _declared_name(item, self.notation)]:
                    raise InputError(f"'{unread[0]}' is not a single symbol.")
                self.scopes[[*block.outward()][-1] if block.kind in _OPEN_TEXT else block].declared.append(order)
            elif order.verb == "use" and (unknown := [label for label in order.items if label not in self.labels]):
                raise InputError(f"There is no label '{unknown[0]}'.{suggestion(unknown[0], self.labels)}")
            else:
                self.instructions.append((directive, order))
        except InputError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            self.warnings.append(Notice(directive.file, directive.line, f"This comment is ignored. {cause}"))
        return []

    def notation_in(self, block: Block) -> Notation:
        notation = self.notations.get(_chapter_of(block), self.notation)
        for order in (order for b in reversed(list(_homes(block))) for order in self.scopes[b].declared):
            names = frozenset(filter(None, (_declared_name(item, notation) for item in order.items)))
            notation = notation.declaring(order.detail, names)
        return notation

    def close_cases(self, scope: _Scope, sentence: Sentence, text: str, facts: Sequence[Fact]) -> None:
        """Ends the suppositions that belong to an earlier paragraph, item or case."""
        if sentence.block.kind == "statement":
            return
        is_new_case = sentence.is_item or bool(cues.NEW_CASE.search(text))
        opened = [fact for fact in facts if fact.cue in ("suppose", "if", "for") and fact.is_supposed]

        def is_over(fact: Fact) -> bool:
            home = self.homes[fact]
            if fact.cue not in ("suppose", "if", "for") or fact.is_standing:
                return False
            is_case = (
                fact.cue != "suppose" or home.is_item or re.search(r"\b(case|first|now|next)\b", cues.text_of(home))
            )
            if is_case and (
                is_new_case or any(new.letters == fact.letters or new.subject == fact.subject != "" for new in opened)
            ):
                return True
            is_labelled = home.is_item or cues.NEW_CASE.search(cues.text_of(home))
            is_brief = fact.cue != "suppose" or is_special_case(home)
            return is_brief and home.paragraph != sentence.paragraph and not is_labelled

        scope.supposed[:] = [fact for fact in scope.supposed if not is_over(fact)]

    def ends_here(self, fact: Fact, facts: Sequence[Fact]) -> bool:
        """Whether a supposition governs only this sentence: one that follows its claim, or that is outside a proof."""
        if fact.only_for:
            return True
        if fact not in facts or fact.is_standing or fact.cue not in ("if", "for", "with"):
            return False
        if self.homes[fact].block.kind == "statement":
            # A statement with a range on each row has cases, and its proof takes them in turn.
            ranges = {f.link.row for f in facts if f.link and f.link.condition and f.formula is fact.formula}
            return len(ranges) > 1
        follows = any(other.number < fact.number and other.cue not in ("if", "for", "with") for other in facts)
        is_proof = self.homes[fact].block.is_in_proof
        return fact.role != "defined" and (follows or fact.cue == "with" or not is_proof)

    def supersede(self, scope: _Scope, fact: Fact) -> None:
        """A second definition of a name ends all that was said of the first, and x >= b ends the case x <= b."""
        closed = opposed([fact], (f for f in scope.supposed if not f.is_standing))
        scope.supposed[:] = [f for f in scope.supposed if f.formula not in closed]
        old = [f for f in scope.supposed if f.role == fact.role == "defined" and f.subject == fact.subject != ""]
        if any(f.latex != fact.latex and self.homes[f] is not self.homes[fact] for f in old):
            scope.supposed[:] = [f for f in scope.supposed if f not in old]
            for derived in [f for f in scope.derived if fact.subject in f.names and f.number > old[0].number]:
                scope.derived.remove(derived)

    def record(self, sentence: Sentence, facts: Sequence[Fact]) -> None:
        """Files the facts under their labels, and keeps those that outlast their block."""
        block = sentence.block
        for fact in facts:
            is_side_condition = fact.cue in ("for", "with", "if") and not fact.formula.environment
            if fact.role not in ("goal", "prose") and not is_side_condition:
                is_result = fact.role == "derived" or block.kind != "statement" or fact.role == "defined"
                for label in (
                    *fact.formula.labels,
                    *(block.labels if is_result and block.kind not in _OPEN_TEXT else ()),
                ):
                    self.by_label[label].append(fact)
            is_local = fact.cue in ("for", "if", "with") and not fact.is_standing
            is_open = all(b.kind in (*_OPEN_TEXT, "assumption", "definition") and not b.proves for b in block.outward())
            is_lasting = fact.role == "defined" or block.kind != "definition"
            is_range = len(fact.names) == 1 and not is_special_case(sentence)
            is_lasting &= fact.is_standing or block.kind == "assumption" or fact.cue != "suppose" or is_range
            if (
                is_open
                and is_lasting
                and not is_local
                and (fact.is_supposed or fact.role == "prose")
                and not fact.is_hedge
            ):
                fact.is_standing |= block.kind == "assumption"
                for letter in fact.letters:
                    self.standing[letter].append(fact)

    def add_targets(
        self,
        display: Formula,
        own: Sequence[Fact],
        facts: Sequence[Fact],
        sentence: Sentence,
        references: list[Reference],
    ) -> None:
        orders = [
            order
            for directive, order in self.instructions
            if directive.file != display.file or directive.line <= display.end_line
        ]
        self.instructions = self.instructions[len(orders) :]
        used = [label for order in orders if order.verb == "use" for label in order.items]
        outer = self.in_force(sentence.block)
        main = [fact for fact in own if fact.link and not fact.link.condition]
        for number, fact in enumerate(main, 1):
            assert fact.link
            beside = [
                f
                for f in reversed(facts)
                if f.role == "derived"
                and f is not fact
                and (f.number < fact.number or (f.cue == "since" and f not in main))
            ]
            beside.sort(key=lambda f: (f.formula is not display, abs(f.number - fact.number)))
            context = self.with_standing(
                fact, [*beside, *(f for f in outer if f is not fact and governs(f, fact, own))]
            )
            chain = sum(bool(f.link and f.link.chain == fact.link.chain) for f in main)
            target = Target(
                fact,
                self.notation_in(sentence.block),
                context,
                chain=chain,
                cites=any(r.is_citation for r in references),
            )
            for order in orders:
                if order.verb == "dismiss" and (not order.items or str(number) in order.items):
                    target.dismissal = order.detail
            remarks = " ".join(fact.link.remarks)
            target.cites |= "\\cite" in remarks
            labels = [*used, *_LABEL.findall(remarks), *(r.label for r in references if not r.is_citation)]
            self.pending.append(_Pending(target, labels, sentence.block))

    def in_force(self, block: Block) -> list[Fact]:
        """What the enclosing blocks say, and the hypotheses of what they prove. Nearest first."""
        found: list[Fact] = []
        is_inside = False
        for outer in block.outward():
            scope = self.scopes[outer]
            # What a section or a statement claims must not support a proof inside it.
            claimed = () if is_inside and outer.kind != "proof" and not outer.proves else scope.derived
            found += sorted([*scope.supposed, *claimed], key=lambda fact: -fact.number)
            is_inside |= outer.kind in ("proof", "statement") or outer.proves is not None
            if outer.proves:
                found += [*reversed(self.scopes[outer.proves].supposed), *self.at_statement.get(outer.proves, ())]
        return found

    def with_standing(self, fact: Fact, local: list[Fact]) -> tuple[Fact, ...]:
        """Adds the standing assumptions, and drops what is said far away of a name that is introduced again nearer."""
        letters, far = set(fact.letters), set[Fact]()
        for _ in range(_DEFINITION_DEPTH):
            near = [f for f in (*local, *far) if f.is_supposed and not f.letters.isdisjoint(letters)]
            letters.update(*(f.letters for f in near))
            far = {f for letter in letters for f in self.standing.get(letter, ()) if f is not fact}
        introduced: dict[str, Sentence] = {}
        kept = []
        for other in dict.fromkeys([*local, *sorted(far, key=lambda f: -f.number)]):
            home = self.homes[other]
            nearer = introduced.get(other.subject or _member(other))
            is_far = home.block.kind in (*_OPEN_TEXT, "definition") and not home.block.proves
            if nearer and is_far and nearer.paragraph != home.paragraph and not other.is_standing:
                continue
            if other.is_supposed and other.subject and other.cue != "if":
                introduced.setdefault(other.subject, home)
            kept.append(other)
        return (*self.assumed, *kept)

    def finish(self) -> list[Target]:
        for pending in self.pending:
            target = pending.target
            found = [list(self.referred(label, pending)) for label in dict.fromkeys(pending.labels)]
            target.named = tuple(dict.fromkeys(fact for facts in found for fact in facts))
            target.cites |= not all(found)
        for directive, _ in self.instructions:
            self.warnings.append(Notice(directive.file, directive.line, "This comment is ignored: no display follows"))
        for name in sorted({name for fact in self.assumed for name in fact.names} - self.names):
            cause = f"The paper has no symbol '{name}'.{suggestion(name, self.names)}"
            self.warnings.append(Notice(ASSUME_OPTION.file, 0, cause.rstrip(".")))
        return [pending.target for pending in self.pending]

    def referred(self, label: str, pending: _Pending) -> Iterator[Fact]:
        """What a reference offers: never the result being proved, and of what comes later only other results."""
        own, target = set(_homes(pending.block)), pending.target
        for fact in self.by_label.get(label, ())[-RECENT_FORMULAS:]:
            home = self.homes[fact].block
            is_result = home.kind == "statement" and fact.role == "derived"
            is_earlier = fact.number < target.fact.number and fact.formula is not target.fact.formula
            if (is_result and home not in own) or (is_earlier and not is_result):
                if home not in own:
                    around = [
                        f for b in _homes(home) if b.kind in ("statement", "proof") for f in self.scopes[b].supposed
                    ]
                    supposed = [
                        f for f in around if f.role == "assumed" and f.cue not in ("if", "with") and f is not fact
                    ]
                    copy = replace(fact, conditions=tuple(dict.fromkeys([*fact.conditions, *supposed])))
                    if home.kind == "statement" and fact.role == "assumed":
                        copy.conditions = fact.conditions
                    fact = copy
                yield fact


def _declared_name(symbol: str, notation: Notation) -> str | None:
    """A symbol in LaTeX, or its name in a reading."""
    return name_of(symbol, notation) or (symbol if NAME.fullmatch(symbol) else None)


def _member(fact: Fact) -> str:
    """The x of x \\in S, whether or not the set can be read."""
    is_member = fact.link and fact.link.relation == r"\in"
    return fact.link.left.lstrip("\\") if fact.link and is_member else ""


def _chapter_of(block: Block) -> Block | None:
    return next((outer for outer in block.outward() if outer.kind == "chapter"), None)


def _chapter_notations(document: Document, whole: Notation) -> Iterator[tuple[Block | None, Notation]]:
    """A book uses its letters afresh in each chapter. What a chapter leaves open, the rest may settle."""
    for chapter, sentences in groupby(document.sentences, lambda sentence: _chapter_of(sentence.block)):
        if chapter:
            part = replace(document, sentences=list(sentences))
            own = infer_notation([formula.latex for formula in part.formulas], part.prose)
            functions = own.functions | (whole.functions - own.numbers)
            yield chapter, replace(own, functions=functions, log_base=whole.log_base)


def _homes(block: Block) -> Iterator[Block]:
    """The blocks around this one, and the statements that they prove."""
    for outer in block.outward():
        yield from filter(None, (outer, outer.proves))


def _references(sentence: Sentence, previous: Sentence, following: Sentence) -> list[Reference]:
    """Those of the sentence, and of a neighbour that explains it."""
    near: Iterable[Sentence] = [sentence, *[following] * bool(_EXPLAINS.search(cues.text_of(following))), previous]
    alone = (
        s for s in near if s is sentence or (s.block is sentence.block and not any(f.environment for f in s.formulas))
    )
    return [part for s in alone for part in s.parts if isinstance(part, Reference)]
