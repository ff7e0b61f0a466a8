"""Formulas as a graph in which equal parts are one node, and which simplifies as it is built.

A node is a literal, a constant (it depends on parameters, and is worked out once before a run), or varying. Whatever
is of a lower rank than x gathers in the a and b of a x + b, so a division by a constant never reaches the kernel.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

LITERAL, CONSTANT, VARYING = range(3)
CONDITIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&": np.logical_and,
    "|": np.logical_or,
}
OPERATIONS: dict[str, Callable[..., Any]] = CONDITIONS | {
    "affine": lambda a, x, b: a * x + b,
    "add": operator.add,
    "mul": operator.mul,
    "inverse": np.reciprocal,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "pow": np.power,
    "sign_of_power": lambda n: np.power(-1.0, n),
    "select": np.where,
    "relax": lambda y, steady, rate, *_: rate * (steady - y),
}
STEEPEST = 0.25  # 1/mV; up to this slope, exp(slope V) fits a float at any voltage that a cell survives


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    op: str  # an operation; or literal, parameter, voltage, state, or a member of the step
    rank: int
    value: float  # with the default parameters, in the initial state
    args: tuple[Node, ...] = ()
    name: str = ""
    inputs: frozenset[str] = frozenset()  # the names of the varying leaves below it


@cache
def leaf(op: str, name: str, value: float) -> Node:
    if op == "parameter":
        return Node(op, CONSTANT, value, name=name)
    return Node(op, VARYING, value, name=name, inputs=frozenset([name]))


@cache
def _literal(value: float) -> Node:
    return Node("literal", LITERAL, value)


def literal(value: float) -> Node:
    return _literal(float(value) + 0.0)  # one node for 0, 0.0 and -0.0


ZERO, HALF, ONE, MINUS_ONE = literal(0), literal(0.5), literal(1), literal(-1)


@cache
def make(op: str, *args: Node) -> Node:
    """The operation as it stands."""
    with np.errstate(all="ignore"):
        value = float(OPERATIONS[op](*(np.float64(arg.value) for arg in args)))
    rank = max(arg.rank for arg in args)
    if rank == LITERAL:
        return literal(value)
    return Node(op, rank, value, args, inputs=frozenset().union(*(arg.inputs for arg in args)))


def affine(a: Node, x: Node, b: Node) -> Node:
    if a is ZERO:
        return b
    return x if a is ONE and b is ZERO else make("affine", a, x, b)


def parts(node: Node) -> tuple[Node, Node, Node]:
    """As a x + b."""
    return (node.args[0], node.args[1], node.args[2]) if node.op == "affine" else (ONE, node, ZERO)


def factored(node: Node) -> tuple[Node, Node]:
    """As a x."""
    a, x, b = parts(node)
    return (a, x) if b is ZERO else (ONE, node)


def add(p: Node, q: Node) -> Node:
    if p.rank < q.rank:
        p, q = q, p
    if p.rank == LITERAL:
        return make("add", p, q)
    a, x, b = parts(p)
    if q.rank < p.rank:
        return affine(a, x, add(b, q))
    c, y, d = parts(q)
    if x is y:
        return affine(add(a, c), x, add(b, d))
    return affine(ONE, make("add", affine(a, x, ZERO), affine(c, y, ZERO)), add(b, d))


def mul(p: Node, q: Node) -> Node:
    if p.rank < q.rank:
        p, q = q, p
    if p.rank == LITERAL:
        return make("mul", p, q)
    if q.rank < p.rank:
        a, x, b = parts(p)
        return affine(mul(a, q), x, mul(b, q))
    (a, x), (c, y) = factored(p), factored(q)
    return affine(mul(a, c), make("mul", x, y), ZERO)


def negative(p: Node) -> Node:
    return mul(p, MINUS_ONE)


def total(terms: Iterable[Node]) -> Node:
    return reduce(add, terms, ZERO)


def subtract(p: Node, q: Node) -> Node:
    return add(p, negative(q))


def inverse(p: Node) -> Node:
    a, x = factored(p)
    if a is not ONE:
        return mul(inverse(a), inverse(x))
    if x.op == "inverse":
        return x.args[0]
    if x.op == "mul" and any(arg.op == "inverse" for arg in x.args):
        return mul(inverse(x.args[0]), inverse(x.args[1]))
    return make("inverse", x)


def divide(p: Node, q: Node) -> Node:
    return mul(p, inverse(q))


def exp(p: Node) -> Node:
    """exp(a V + b) becomes exp(b) exp(a V), so that all the sigmoids of one width share an exponential."""
    a, x, b = parts(p)
    if x.op == "voltage" and abs(a.value) <= STEEPEST and abs(b.value) <= 30:
        return mul(make("exp", b), make("exp", affine(a, x, ZERO)))
    return make("exp", p)


def power(base: Node, exponent: Node) -> Node:
    n = exponent.value
    if exponent.rank > base.rank:
        return exp(mul(exponent, make("log", base)))
    if exponent.rank == VARYING or (exponent.rank == LITERAL and n % 1 != 0 and (2 * n % 1 != 0 or abs(n) > 64)):
        return make("pow", base, exponent)
    if exponent.rank != LITERAL or abs(n) > 64:  # a whole exponent takes a negative base
        sign = select(make("<", base, ZERO), make("sign_of_power", exponent), ONE)
        return mul(sign, make("pow", make("abs", base), exponent))
    factor = abs(factored(base)[0].value)
    if base.rank == VARYING and factor > 0 and abs(n * math.log10(factor)) > 20:
        base = make("add", base, ZERO)  # which keeps the factor inside, since a float could not hold its power
    if n < 0:
        return inverse(power(base, literal(-n)))
    if n < 1:
        return make("sqrt", base) if n else ONE
    if n % 2 != 0:
        return mul(base, power(base, literal(n - 1)))
    half = power(base, literal(n / 2))
    return mul(half, half)


def select(condition: Node, if_true: Node, if_false: Node) -> Node:
    if condition.rank == LITERAL:
        return if_true if condition.value else if_false
    return if_true if if_true is if_false else make("select", condition, if_true, if_false)


def join(op: str, p: Node, q: Node) -> Node:
    """Two conditions, with & or |."""
    for known, other in (p, q), (q, p):
        if known.rank == LITERAL:
            return other if bool(known.value) == (op == "&") else known
    return make(op, p, q)


def below(roots: Iterable[Node]) -> list[Node]:
    """These nodes and all that they depend on, each once."""
    seen: dict[Node, None] = {}
    waiting = list(roots)
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += node.args
    return list(seen)
