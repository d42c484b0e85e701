"""Evidence and outlines as JSON data. Whatever is read back goes through the kernel, so a fault here proves nothing."""

from collections.abc import Mapping
from typing import Any

from checkers.kernel.certificate import MALFORMED, Certificate, Lemma
from checkers.kernel.derivation import Line, Outline
from checkers.kernel.models import Model
from checkers.kernel.verdict import Evidence, Shows
from checkers.language.codec import decode, encode
from checkers.language.terms import Symbol

Symbols = Mapping[str, Symbol] | None


def _lemma_data(lemma: Lemma) -> list[str]:
    return [lemma.name, *map(encode, lemma.terms)]


def _read_lemma(data: list[str], symbols: Symbols) -> Lemma:
    return Lemma(data[0], tuple(decode(text, symbols) for text in data[1:]))


def certificate_data(certificate: Certificate) -> dict[str, Any]:
    fields = {
        "terms": list(map(encode, certificate.terms)),
        "lemmas": list(map(_lemma_data, certificate.lemmas)),
        "data": list(certificate.data),
        "children": list(map(certificate_data, certificate.children)),
    }
    return {"rule": certificate.rule, **{name: value for name, value in fields.items() if value}}


def read_certificate(data: dict[str, Any], symbols: Symbols = None) -> Certificate:
    return Certificate(
        data["rule"],
        tuple(decode(text, symbols) for text in data.get("terms", ())),
        tuple(read_certificate(child, symbols) for child in data.get("children", ())),
        tuple(_read_lemma(lemma, symbols) for lemma in data.get("lemmas", ())),
        tuple(data.get("data", ())),
    )


def _model_data(model: Model) -> list[Any]:
    values = {encode(name): list(map(encode, value)) for name, value in model.values.items()}
    chances, continued = (list(map(encode, terms)) for terms in (model.chances, model.continued))
    return [model.dimension, chances, values, continued, model.horizon]


def _read_model(data: list[Any], symbols: Symbols) -> Model:
    dimension, chances, values, continued, horizon = data
    read = {decode(name, symbols): tuple(map(decode, value)) for name, value in values.items()}
    sequences = tuple(decode(name, symbols) for name in continued)
    return Model(int(dimension), tuple(map(decode, chances)), read, sequences, int(horizon))


def evidence_data(evidence: Evidence) -> dict[str, Any]:
    return {
        "shows": evidence.shows.value,
        "witness": {encode(v): encode(value) for v, value in evidence.witness.items()},
        **({"route": list(map(certificate_data, evidence.route))} if evidence.route else {}),
        **({"model": _model_data(evidence.model)} if evidence.model else {}),
        "certificate": certificate_data(evidence.certificate),
    }


def read_evidence(data: dict[str, Any], symbols: Symbols = None) -> Evidence:
    """Raises ValueError on damaged data."""
    try:
        witness = {decode(v): decode(value) for v, value in data["witness"].items()}
        route = tuple(read_certificate(step, symbols) for step in data.get("route", ()))
        model = _read_model(data["model"], symbols) if "model" in data else None
        return Evidence(Shows(data["shows"]), read_certificate(data["certificate"], symbols), witness, route, model)
    except MALFORMED as error:
        raise ValueError("not stored evidence") from error


def outline_data(outline: Outline) -> dict[str, Any]:
    lines = [[_lemma_data(line.lemma), encode(line.guard), line.is_conditional] for line in outline.lines]
    strong = {} if outline.strong is None else {"strong": list(map(encode, outline.strong))}
    return {"lines": lines, "induction": [encode(t) for t in outline.induction or ()], **strong}


def read_outline(data: dict[str, Any], symbols: Symbols) -> Outline:
    lines = (Line(_read_lemma(a, symbols), decode(b, symbols), bool(c)) for a, b, c in data["lines"])
    terms = [decode(text, symbols) for text in data["induction"]]
    strong = tuple(map(decode, data["strong"])) if "strong" in data else None
    return Outline(tuple(lines), (terms[0], terms[1]) if terms else None, strong)
