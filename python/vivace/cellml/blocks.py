"""How each of a cell's states is stepped: formulas for its mean rate d over a step, y <- y + h d.

Gates and other relaxations take Rush and Larsen's step. Markov chains and pools take the block step of
src/vivace/models/cardiac/ionic/cell_step.hpp, (I - h J Theta) d = f + J back.
"""

import random
from dataclasses import dataclass

from . import graph
from .calculus import evaluator, slope, solve, strong_components, substituted
from .graph import HALF, ONE, ZERO, Node, add, divide, make, mul, subtract
from .read import Cell

SPAN = graph.leaf("step", "step.span", 0.02)
PER_SPAN = graph.leaf("step", "step.per_span", 50)
TRIAL = graph.leaf("step", "trial", 0)  # the argument of a steady state that depends on its own state

Rates = dict[Node, Node]  # by state


@dataclass
class Scheme:
    states: list[Node]  # the voltage; what follows it alone; other chains; the rest
    chain_count: int  # of the states in those other chains
    gates: Rates
    fixed: Rates  # of all others, in a fixed step
    midpoint: Rates  # and in an adaptive one
    voltage_shift: Node  # in a midpoint step: from the predicted voltage to the one that the currents flow at


def _back(y: Node) -> Node:
    return graph.leaf("step", f"step.back.{y.name}", 0)


def _terms(node: Node) -> list[Node]:
    """Those of a sum; for dV/dt, the membrane's currents."""
    if node.op in ("add", "affine"):
        return [term for arg in node.args if arg.rank == graph.VARYING for term in _terms(arg)]
    return [] if node.name else [node]


def _buffering(rate: Node, y: Node) -> list[Node]:
    """The factors of a pool's rate that depend on nothing but the pool, and not linearly: its share of free ions."""

    def factors(node: Node) -> list[Node]:
        node = graph.factored(node)[1]
        if node.inputs == {y.name}:
            return [node] if slope(node, y).inputs else []
        return [factor for arg in node.args for factor in factors(arg)] if node.op == "mul" else []

    return [] if rate.inputs == {y.name} else factors(rate)


def _implicit_span(own_slope: Node) -> Node:
    """h theta."""
    x = graph.negative(mul(SPAN, own_slope))
    size = make("abs", x)
    return mul(SPAN, divide(add(ONE, mul(HALF, add(x, size))), add(graph.literal(2), size)))


def _is_affine(f: Rates, block: list[Node]) -> bool:
    inside = {y.name for y in block}
    return not any(slope(f[i], j).inputs & inside for i in block for j in block)


def _is_closed(f: Rates, chain: list[Node]) -> bool:
    """Whether its rates add up to 0, also at other voltages and with parameters that are 0 by default."""
    draw = random.Random(0)

    def somewhere(leaf: Node) -> float:
        if leaf.op == "voltage":
            return draw.uniform(-90, 40)
        return draw.random() if leaf in chain or leaf.value == 0 else leaf.value * draw.uniform(0.9, 1.1)

    trials = [[value(f[y]) for y in chain] for value in (evaluator(somewhere) for _ in range(16))]
    return all(abs(sum(rates)) <= 1e-12 * sum(map(abs, rates)) for rates in trials)


def _block_step(f: Rates, jacobian: dict[Node, Rates], is_closed: bool = False, is_gate: bool = False) -> Rates:
    block = list(jacobian)
    back = {y: ZERO if is_gate else _back(y) for y in block}
    spans = {y: _implicit_span(jacobian[y].get(y, ZERO)) for y in block}
    matrix = {i: {i: ONE} for i in block}
    for i, row in jacobian.items():
        for j, entry in row.items():
            matrix[i][j] = subtract(matrix[i].get(j, ZERO), mul(spans[j], entry))
    right = {i: add(f[i], graph.total(mul(entry, back[j]) for j, entry in row.items())) for i, row in jacobian.items()}
    if not is_closed:
        return solve(matrix, right)
    # The largest state takes what the others leave of the sum. A float would round away its slow changes.
    largest = max(block, key=lambda y: y.value)
    matrix[largest] = dict.fromkeys(block, ONE)
    now = graph.total(add(y, back[y]) for y in block)
    right[largest] = mul(subtract(graph.literal(sum(y.value for y in block)), now), PER_SPAN)
    return solve(matrix, right, largest)


def _jacobian(f: Rates, states: list[Node], held: frozenset[Node] = frozenset()) -> dict[Node, Rates]:
    """Its blocks alone. Where a state acts on another one way only, an implicit step of a jump would overshoot."""
    slopes = {(i, j): slope(f[i], j, held) for i in states for j in states}
    blocks = strong_components(states, lambda i, j: slopes[i, j] is not ZERO)
    return {i: {j: slopes[i, j] for j in block if slopes[i, j] is not ZERO} for block in blocks for i in block}


def _pool_steps(f: Rates, voltage: Node, pools: list[Node]) -> tuple[Rates, Rates, Node]:
    """The fixed step, the midpoint step, and its shift of the voltage."""
    buffering = {y: _buffering(f[y], y) for y in pools}
    held = frozenset(_terms(f[voltage])).union(*buffering.values())
    jacobian = _jacobian(f, pools, held)

    fixed = {voltage: f[voltage]} | _block_step(f, jacobian)
    for y, shares in buffering.items():
        halfway = add(add(y, _back(y)), mul(mul(HALF, SPAN), fixed[y]))
        for share in shares:
            fixed[y] = mul(fixed[y], divide(substituted(share, y, halfway), share))

    with_voltage = {y: jacobian.get(y, {}) | {voltage: slope(f[y], voltage)} for y in (voltage, *jacobian)}
    midpoint = _block_step(f, with_voltage)
    shift = add(_back(voltage), mul(_implicit_span(with_voltage[voltage][voltage]), midpoint[voltage]))
    return fixed, midpoint, shift


def choose_scheme(cell: Cell) -> Scheme:
    voltage = cell.equations[0].state
    f = {each.state: each.derivative for each in cell.equations}
    gates: Rates = {}
    relaxing: Rates = {}
    for each in cell.equations:
        if each.relaxes and each.is_gate:
            gates[each.state] = make("relax", each.state, *each.relaxes)
        elif each.relaxes:
            y, steady = each.state, each.relaxes[0]
            feedback = [substituted(steady, y, TRIAL)] if y.name in steady.inputs else []
            relaxing[y] = make("relax", add(y, _back(y)), *each.relaxes, *feedback)

    others = [each for each in cell.equations[1:] if not each.relaxes]
    shares = [each.state for each in others if each.is_dimensionless and _is_affine(f, [each.state])]
    groups = strong_components(shares, lambda i, j: j.name in f[i].inputs)
    chains = [group for group in groups if len(group) > 1 and _is_affine(f, group)]
    pools = [each.state for each in others if not any(each.state in chain for chain in chains)]
    fixed, midpoint, shift = _pool_steps(f, voltage, pools)

    constant = {y.name for y, rate in f.items() if rate is ZERO}
    chained: Rates = {}
    for chain in chains:
        is_gate = all(f[y].inputs <= constant | {voltage.name, *(each.name for each in chain)} for y in chain)
        (gates if is_gate else chained).update(_block_step(f, _jacobian(f, chain), _is_closed(f, chain), is_gate))
    rest = [y for y in f if y in pools or y in relaxing]
    both = chained | relaxing
    return Scheme([voltage, *gates, *chained, *rest], len(chained), gates, fixed | both, midpoint | both, shift)
