"""Classes of functions on the whole space or the whole line, with their gradients and subgradients.

strongly_convex(f, a)   f - a*norm^2/2 is convex, for a of any sign
smooth(f, a)            f is differentiable, and its gradient is a-Lipschitz
subgradient(f, u, w)    f lies above the plane of slope w through its value at u
subgrad(f, u)           the shortest such w, for a convex f

In dimension 0 every function is in every class, whatever its constant. So no axiom bounds a constant.
"""

import re
from collections.abc import Callable

from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import is_core, require
from checkers.kernel.lemmas import built
from checkers.language.operators import AXIOMS, Template, form
from checkers.language.terms import Term, body_at, call, conj, eq, everywhere, implies


def _of_function(
    name: str, signature: str, latex: str, expansion: Callable[..., Term] | None = None, domain: Template = ""
) -> None:
    """In the signature, x is the function's variable and p is a point of the same space."""
    spaces = [{"x": "vector", "p": "vector"}, {"x": "real", "p": "number"}]
    cases = "; ".join(" ".join(space.get(word, word) for word in signature.split()) for space in spaces)
    form(
        name,
        cases,
        latex=latex,
        binds=everywhere,
        outcomes="one",
        is_scalar=False,
        expansion=expansion,
        domain=domain,
        enclosure=None,
    )


def _convex(body: Term, x: Term, *_point: Term) -> Term:
    return call("strongly_convex", body, x, 0)


_of_function("strongly_convex", "number x number -> claim", r"#f\text{ is }#3\text{-strongly convex}")
_of_function("convex", "number x -> claim", r"#f\text{ is convex}", _convex)
_of_function("concave", "number x -> claim", r"#f\text{ is concave}", lambda body, x: _convex(-body, x))
_of_function("lipschitz", "number|vector x number -> claim", r"#f\text{ is }#3\text{-Lipschitz}")
_of_function("smooth", "number x number -> claim", r"#f\text{ is }#3\text{-smooth}")
_of_function("differentiable", "number x -> claim", r"#f\text{ is differentiable}")
_of_function("increasing", "number real -> claim", r"#f\text{ is increasing}")
_of_function("decreasing", "number real -> claim", r"#f\text{ is decreasing}", lambda f, x: call("increasing", -f, x))
_of_function("subgradient", "number x p p -> claim", r"#4 \in \partial #f(#3)")
_of_function(
    "minimiser", "number x p -> claim", r"#3\text{ minimises }#f", lambda f, x, p: call("subgradient", f, x, p, 0 * p)
)
_of_function("grad", "number x p -> p", r"\nabla #f(#3)", domain=lambda f, x, _point: call("differentiable", f, x))
_of_function("subgrad", "number x p -> p", r"\partial^{\circ} #f(#3)", domain=_convex)

# Each of these is stated for vectors, and again as NAME_real for the line. [u; v] is the inner product.
_CHORD = "f(b*u + (1 - b)*v) <= b*f(u) + (1 - b)*f(v) - a/2*b*(1 - b)*norm(u - v)^2"
_ABOVE, _GAP = "f(v) >= f(u) + [w; v - u]", "f(v) - f(u) - [grad(f, u); v - u]"
_QUADRATIC = "a*norm(v)^2 + [w; v] + b"
_IN_BOTH_SPACES = {
    "convex_chord f(v) a u v b": f"strongly_convex(f, a) and 0 <= b <= 1 implies {_CHORD}",
    "convex_by_chords f(v) a": f"forall(forall(forall(0 <= b <= 1 implies {_CHORD}, b), v), u) implies "
    "strongly_convex(f, a)",
    "convex_scale f(v) a c b": "strongly_convex(f, a) and c >= 0 and b <= c*a implies strongly_convex(c*f(v), v, b)",
    "convex_of_affine g(t) w b": "convex(g) implies convex(g([w; v] + b), v)",
    "smooth_of_affine g(t) w b a": "smooth(g, a) implies smooth(g([w; v] + b), v, a*norm(w)^2)",
    "lipschitz_of_affine g(t) w b a": "lipschitz(g, a) implies lipschitz(g([w; v] + b), v, a*norm(w))",
    "convex_of_convex g(t) f(v)": "convex(g) and increasing(g) and convex(f) implies convex(g(f(v)), v)",
    "quadratic_classes a w b": f"strongly_convex({_QUADRATIC}, v, 2*a) and smooth({_QUADRATIC}, v, 2*abs(a)) and "
    f"(a == 0 implies lipschitz({_QUADRATIC}, v, norm(w)))",
    "convex_subgrad f(v) a u": "strongly_convex(f, a) and a >= 0 implies subgradient(f, u, subgrad(f, u))",
    "convex_tangent f(v) a u v": f"strongly_convex(f, a) and differentiable(f) implies {_GAP} >= a/2*norm(v - u)^2",
    "convex_growth f(v) a u w v": "strongly_convex(f, a) and subgradient(f, u, w) implies "
    f"{_ABOVE} + a/2*norm(v - u)^2",
    "subgradient_bound f(v) u w v": f"subgradient(f, u, w) implies {_ABOVE}",
    "subgradient_by_bounds f(v) u w": f"forall({_ABOVE}, v) implies subgradient(f, u, w)",
    "subgradient_unique f(v) u w": "subgradient(f, u, w) and differentiable(f) implies grad(f, u) == w",
    "subgradient_size f(v) a u w": "lipschitz(f, a) and subgradient(f, u, w) implies norm(w)^2 <= a^2",
    "lipschitz_bound f(v) a u v": "lipschitz(f, a) implies abs(f(u) - f(v)) <= a*norm(u - v)",
    "lipschitz_by_bounds f(v) a": "forall(forall(f(u) - f(v) <= a*norm(u - v), v), u) implies lipschitz(f, a)",
    "lipschitz_map w(v) a u v": "lipschitz(w, a) implies norm(w(u) - w(v)) <= a*norm(u - v)",
    "lipschitz_map_by_bounds w(v) a": "forall(forall(norm(w(u) - w(v)) <= a*norm(u - v), v), u) implies "
    "lipschitz(w, a)",
    "lipschitz_by_gradient f(v) a": "differentiable(f) and forall(norm(grad(f, u)) <= a, u) implies lipschitz(f, a)",
    "gradient_size f(v) a u": "lipschitz(f, a) and differentiable(f) implies norm(grad(f, u))^2 <= a^2",
    "smooth_definition f(v) a": "smooth(f, a) iff (differentiable(f) and lipschitz(grad(f, u), u, a))",
    "smooth_bound f(v) a u v": f"smooth(f, a) implies abs({_GAP}) <= a/2*norm(v - u)^2",
    "smooth_weakly_convex f(v) a": "smooth(f, a) implies strongly_convex(f, -a)",
    "smooth_convex f(v) a b u v": "strongly_convex(f, a) and smooth(f, b) implies "
    f"2*(b - a)*({_GAP} - a/2*norm(v - u)^2) >= norm(grad(f, v) - grad(f, u) - a*(v - u))^2",
    "gradient_quadratic a w b u": f"differentiable({_QUADRATIC}, v) and grad({_QUADRATIC}, v, u) == 2*a*u + w",
    "gradient_add f(v) g(v) u": "differentiable(f) and differentiable(g) implies "
    "differentiable(f(v) + g(v), v) and grad(f(v) + g(v), v, u) == grad(f, u) + grad(g, u)",
    "gradient_mul f(v) g(v) u": "differentiable(f) and differentiable(g) implies "
    "differentiable(f(v)*g(v), v) and grad(f(v)*g(v), v, u) == g(u)*grad(f, u) + f(u)*grad(g, u)",
    "gradient_chain g(t) f(v) u": "differentiable(g) and differentiable(f) implies "
    "differentiable(g(f(v)), v) and grad(g(f(v)), v, u) == grad(g, f(u))*grad(f, u)",
    "gradient_affine f(v) a w u": "differentiable(f) implies "
    "differentiable(f(a*v + w), v) and grad(f(a*v + w), v, u) == a*grad(f, a*u + w)",
    "gradient_terms f(k,v) a b u": "forall(differentiable(f(k, v), v), k, a, b) implies "
    "differentiable(sum(f(k, v), k, a, b), v) and "
    "grad(sum(f(k, v), k, a, b), v, u) == sum(grad(f(k, v), v, u), k, a, b)",
}
for _word, _class in [("convex", "strongly_convex"), ("lipschitz", "lipschitz"), ("smooth", "smooth")]:
    _IN_BOTH_SPACES |= {
        f"{_word}_add f(v) g(v) a b": f"{_class}(f, a) and {_class}(g, b) implies {_class}(f(v) + g(v), v, a + b)",
        f"{_word}_terms f(k,v) g(k) a b": f"forall({_class}(f(k, v), v, g(k)), k, a, b) implies "
        f"{_class}(sum(f(k, v), k, a, b), v, sum(g(k), k, a, b))",
    }
    _IN_BOTH_SPACES.setdefault(
        f"{_word}_scale f(v) a c b", f"{_class}(f, a) and b >= abs(c)*a implies {_class}(c*f(v), v, b)"
    )


def _on_the_line(text: str) -> str:
    text = re.sub(r"\b[uvw]\b", lambda letter: "xyz"["uvw".index(letter[0])], text).replace("norm", "abs")
    return text.replace("[", "((").replace("; ", ")*(").replace("]", "))").replace("abs(y)^2", "y^2")


for _head, _text in _IN_BOTH_SPACES.items():
    AXIOMS[_head] = _text.replace("[", "inner(").replace(";", ",").replace("]", ")")
    AXIOMS[_on_the_line(_head.replace(" ", "_real ", 1))] = _on_the_line(_text)
AXIOMS.update(
    {
        "minimum_in_set f(v) A(v) u w": "closed_convex(A) and A(u) and A(w) and differentiable(f) and "
        "forall(A(v) implies f(u) <= f(v), v) implies inner(grad(f, u), w - u) >= 0",
        "increasing_order f(x) x y": "increasing(f) and x <= y implies f(x) <= f(y)",
        "increasing_by_order f(x)": "forall(forall(x <= y implies f(x) <= f(y), y), x) implies increasing(f)",
        "increasing_slope f(x) y": "increasing(f) and differentiable(f) implies grad(f, y) >= 0",
        "increasing_by_slope f(x)": "differentiable(f) and forall(grad(f, y) >= 0, y) implies increasing(f)",
        "convex_by_slope f(x) a": "differentiable(f) and increasing(grad(f, y) - a*y, y) implies strongly_convex(f, a)",
    }
)


@built
def gradient_elementary(gradient: Term) -> Term:
    """A formula in one real variable that is smooth everywhere has the derivative that the usual rules give."""
    require(gradient.op == "grad" and is_core(gradient.args[0]) and gradient.sort == "number", "not a formula's slope")
    f, x, point = gradient.args
    slope = body_at(call("lambda", derivative(f, x), x), point)
    return implies(
        call("forall/2", regularity(f, x, smooth=True), x), conj(call("differentiable", f, x), eq(gradient, slope))
    )
