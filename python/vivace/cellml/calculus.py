"""Derivatives of the graph's formulas, their values elsewhere, and linear systems of them."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import TypeVar

import numpy as np

from . import graph
from .graph import HALF, ONE, ZERO, Node, add, divide, inverse, make, mul, negative, subtract

TINY = graph.literal(1e-30)
Key = TypeVar("Key", bound=Hashable)


@cache
def slope(node: Node, y: Node, held: frozenset[Node] = frozenset()) -> Node:
    """d node / d y, with the nodes in `held` taken as constants."""
    if y.name not in node.inputs or node in held or node.op in graph.CONDITIONS:
        return ZERO
    if node is y:
        return ONE
    x, dx = node.args, [slope(arg, y, held) for arg in node.args]
    if all(each is ZERO for each in dx):
        return ZERO
    rules: dict[str, Callable[[], Node]] = {
        "affine": lambda: mul(x[0], dx[1]),
        "add": lambda: add(dx[0], dx[1]),
        "mul": lambda: add(mul(x[0], dx[1]), mul(x[1], dx[0])),
        "inverse": lambda: negative(mul(mul(node, dx[0]), node)),  # in this order a float does not overflow
        "exp": lambda: mul(node, dx[0]),
        "log": lambda: divide(dx[0], x[0]),
        "sqrt": lambda: divide(mul(HALF, dx[0]), add(node, TINY)),
        "abs": lambda: graph.select(make("<", x[0], ZERO), negative(dx[0]), dx[0]),
        "select": lambda: graph.select(x[0], dx[1], dx[2]),
        "pow": lambda: add(
            mul(mul(x[1], dx[0]), divide(node, add(x[0], TINY))), mul(mul(node, dx[1]), make("log", x[0]))
        ),
    }
    return rules[node.op]()


@cache
def substituted(node: Node, y: Node, other: Node) -> Node:
    if node is y or y.name not in node.inputs:
        return other if node is y else node
    return make(node.op, *(substituted(arg, y, other) for arg in node.args))


def evaluator(value_of_leaf: Callable[[Node], float]) -> Callable[[Node], float]:
    """What each node is with other values at the leaves."""

    @cache
    def value(node: Node) -> float:
        if not node.args:
            return value_of_leaf(node) if node.name else node.value
        with np.errstate(all="ignore"):
            return float(graph.OPERATIONS[node.op](*(np.float64(value(arg)) for arg in node.args)))

    return value


def strong_components(members: list[Key], acts: Callable[[Key, Key], bool]) -> list[list[Key]]:
    """The largest groups in which each member acts on each other, directly or by way of more."""
    reach = {i: {j for j in members if j == i or acts(i, j)} for i in members}
    for via in members:
        for reached in reach.values():
            if via in reached:
                reached |= reach[via]
    groups = (tuple(j for j in members if j in reach[i] and i in reach[j]) for i in members)
    return [list(group) for group in dict.fromkeys(groups)]


def solve(matrix: dict[Node, dict[Node, Node]], right: dict[Node, Node], last: Node | None = None) -> dict[Node, Node]:
    """Gaussian elimination of a sparse matrix, in Markowitz's order but for the `last` row, and without pivoting."""
    rows = {i: dict(row) for i, row in matrix.items()}
    x, left, per_pivot = dict(right), list(rows), {}
    while left:
        k = min(left, key=lambda k: (k is last, (len(rows[k]) - 1) * (sum(k in rows[i] for i in left) - 1)))
        left.remove(k)
        per_pivot[k] = inverse(rows[k].pop(k))
        for i in (i for i in left if k in rows[i]):
            factor = mul(rows[i].pop(k), per_pivot[k])
            x[i] = subtract(x[i], mul(factor, x[k]))
            for j, entry in rows[k].items():
                rows[i][j] = subtract(rows[i].get(j, ZERO), mul(factor, entry))
    for k in reversed(per_pivot):
        x[k] = mul(subtract(x[k], graph.total(mul(entry, x[j]) for j, entry in rows[k].items())), per_pivot[k])
    return x
