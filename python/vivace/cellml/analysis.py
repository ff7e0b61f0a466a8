"""What the form of a model's equations shows: gates, 0/0 points, and exponentials that follow from others."""

import math
from functools import cache

from . import graph
from .graph import ONE, ZERO, Node


@cache
def linear(node: Node, y: Node) -> tuple[Node, Node] | None:
    """(A, B) with node = A + B y and neither depending on the leaf y; None if there are none."""
    if y.name not in node.inputs:
        return node, ZERO
    if node is y:
        return ZERO, ONE
    split = [pair for arg in node.args if (pair := linear(arg, y))]
    if len(split) < len(node.args):
        return None
    match node.op, split:
        case "affine", [(a, _), (x, slope), (b, _)]:
            return graph.add(graph.mul(a, x), b), graph.mul(a, slope)
        case "add", [(p, p_slope), (q, q_slope)]:
            return graph.add(p, q), graph.add(p_slope, q_slope)
        case "mul", [(p, p_slope), (q, q_slope)] if ZERO in (p_slope, q_slope):
            return graph.mul(p, q), graph.add(graph.mul(p, q_slope), graph.mul(q, p_slope))
        case "select", [(condition, _), (p, p_slope), (q, q_slope)]:
            return graph.select(condition, p, q), graph.select(condition, p_slope, q_slope)
    return None


def relaxation(derivative: Node, y: Node) -> tuple[Node, Node] | None:
    """(steady, rate) with dy/dt = rate (steady - y); None if it is not of that form."""
    factors = derivative.args if derivative.op == "mul" else graph.factored(derivative)
    # A time constant is set aside first, or the steady state would be multiplied by it and divided again.
    for factor, rest in factors, factors[::-1]:
        if factor is not ONE and y.name not in factor.inputs and (inner := relaxation(rest, y)):
            return inner[0], graph.mul(inner[1], factor)
    split = linear(derivative, y)
    if split is None or split[1].value == 0:
        return None
    rate = graph.negative(split[1])
    return graph.divide(split[0], rate), rate


def _zeros(node: Node) -> list[Node]:
    """The voltages at which a factor a V + b or a exp(c V + d) + b is zero."""
    a, x, b = graph.parts(node)
    if b is ZERO and x.op in ("mul", "select"):
        return [zero for arg in x.args[-2:] for zero in _zeros(arg)]
    level = graph.negative(graph.divide(b, a))
    if x.op == "exp" and level.value > 0:
        c, x, d = graph.parts(x.args[0])
        level = graph.divide(graph.subtract(graph.make("log", level), d), c)
    return [level] if x.op == "voltage" and abs(level.value) < 200 else []


def singular_voltages(nodes: list[Node]) -> list[Node]:
    """Where some denominator is zero."""
    zeros = [zero for node in nodes if node.op == "inverse" for zero in _zeros(node.args[0])]
    tidy = [graph.literal(round(zero.value, 10)) if zero.rank == graph.LITERAL else zero for zero in zeros]
    return sorted(dict.fromkeys(tidy), key=lambda zero: zero.value)


def cheaper_exponentials(nodes: list[Node]) -> dict[Node, Node]:
    """For each exp(a V) that is the product of two others, or the inverse of one: that product or inverse."""
    families: dict[Node, dict[Node, float]] = {}  # by the slope's constant factor, such as F/RT
    for node in nodes:
        if node.op != "exp":
            continue
        a, x, b = graph.parts(node.args[0])
        if x.op == "voltage" and b is ZERO and abs(a.value) <= graph.STEEPEST:
            multiple, unit = (a, ONE) if a.rank == graph.LITERAL else graph.factored(a)
            families.setdefault(unit, {})[node] = multiple.value
    cheaper = {}
    for slopes in families.values():
        known: list[Node] = []
        for node in sorted(slopes, key=lambda node: abs(slopes[node])):
            ways = [(slopes[p], p) for p in known]
            ways += [(slopes[p] + slopes[q], graph.make("mul", p, q)) for p in known for q in known]
            ways += [(-slopes[p], graph.make("inverse", p)) for p in known]
            if fitting := [way for slope, way in ways if math.isclose(slope, slopes[node], rel_tol=1e-14)]:
                cheaper[node] = fitting[0]
            known.append(node)
    return cheaper
