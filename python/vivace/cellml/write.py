"""A cell as a plug-in's C++ header."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from . import graph
from .analysis import cheaper_exponentials, singular_voltages
from .blocks import TRIAL, Rates, Scheme, choose_scheme
from .calculus import slope
from .graph import CONDITIONS, LITERAL, MINUS_ONE, ONE, ZERO, Node
from .read import Cell

CALLS = {
    "exp": "math::exp",
    "log": "math::log",
    "pow": "math::pow",
    "sqrt": "sqrt",
    "abs": "abs",
    "relax": "step.relax",
}
SIGNS = {"add": "+", "mul": "*"}
HEADER = """\
// The CellML model {name!a}, as written by `python -m vivace.cellml`.

#include <array>
#include <vivace/plugin/v1.hpp>

using namespace vivace;

struct Imported {{
{declarations}
    static constexpr int gate_count = {gate_count}, chain_count = {chain_count};

    static std::array<double, {count}> derive({derive_from}) {{
        using Value = Batch<double, 1>;
{derive}
    }}

    VIVACE_INLINE static void gates(const auto& y, const auto& c, auto& dy, const auto& step) {{
{gates}
    }}

    VIVACE_INLINE static void rates(const auto& y, const auto& c, auto& dy, const auto& step) {{
{rates}
    }}
}};

VIVACE_CELL_MODEL(Imported);
"""


def _number(value: float) -> str:
    return repr(value) if math.isfinite(value) else repr(value).replace("inf", "HUGE_VAL").replace("nan", "NAN")


class _Body:
    """A function's statements: one for each node that is asked for, after those of its operands."""

    def __init__(self, labels: dict[Node, str]) -> None:
        self.labels = labels
        self.lines: list[str] = []
        self.names: dict[Node, str] = {}

    def text(self) -> str:
        return textwrap.indent("\n".join(self.lines), 8 * " ")

    def operand(self, node: Node) -> str:
        if node.rank == LITERAL:
            return _number(node.value)
        if node.op == "parameter":
            return f"Value(p.{node.name})"
        if node not in self.names:
            formula = self.formula(node)
            self.names[node] = f"t{len(self.names)}"
            comment = f"  // {self.labels[node]}" if node in self.labels else ""
            self.lines.append(f"const auto {self.names[node]} = {formula};{comment}")
        return self.names[node]

    def formula(self, node: Node) -> str:
        if node.op == "affine":
            return self.sum_of_product(*node.args)
        if node.op == "add":
            for term, other in node.args[::-1], node.args:
                if term.op in ("affine", "mul") and term not in self.names:
                    return self.sum_of_product(term.args[0], term.args[1], other)
        words = [self.operand(arg) for arg in node.args]
        if node.op == "inverse":
            return f"1 / {words[0]}"
        if node.op == "sign_of_power":
            return f"Value(std::pow(-1.0, {words[0]}[0]))"
        if node.op == "select":
            return "select({}, Value({}), Value({}))".format(*words)
        if node.op in CALLS:
            return f"{CALLS[node.op]}({', '.join(words)})"
        return f" {SIGNS.get(node.op, node.op)} ".join(words)

    def sum_of_product(self, a: Node, x: Node, b: Node) -> str:
        factor, value, term = map(self.operand, (a, x, b))
        if b is ZERO:
            return f"-{value}" if a is MINUS_ONE else f"{factor} * {value}"
        if a in (ONE, MINUS_ONE):
            return f"{term} {'+' if a is ONE else '-'} {value}"
        return f"multiply_add({factor}, {value}, {term})"


class _Kernel(_Body):
    """The body of gates() or rates(). It reads constants from the array that derive() makes, and lists them."""

    def __init__(self, cell: Cell, results: list[Node], constants: dict[Node, int]) -> None:
        super().__init__(cell.labels)
        self.constants = constants
        nodes = graph.below(results)
        self.cheaper = cheaper_exponentials(nodes)
        self.lines += [f"auto v = y.{cell.equations[0].state.name};", "using Value = decltype(v);"]
        for voltage in singular_voltages(nodes):
            self.lines.append(f"v = away_from(v, {self.operand(voltage)});")

    def assign(self, values: dict[str, Node]) -> None:
        for target, node in values.items():
            self.lines.append(f"{target} = {self.operand(node)};")

    @contextmanager
    def scope(self, opening: str, closing: str) -> Iterator[None]:
        first, outer_names = len(self.lines), dict(self.names)
        yield
        self.lines[first:] = [opening, *(4 * " " + line for line in self.lines[first:]), closing]
        self.names = outer_names

    def formula(self, node: Node) -> str:
        if node.op != "relax" or len(node.args) == 3:
            return super().formula(node)
        words = [self.operand(arg) for arg in node.args[:3]]
        name = f"steady{len(self.names)}"
        with self.scope(f"const auto {name} = [&](const Value& {TRIAL.name}) -> Value {{", "};"):
            result = self.operand(node.args[3])
            self.lines.append(f"return {result};")
        return f"step.relax({', '.join(words)}, {name})"

    def operand(self, node: Node) -> str:
        if node.rank == graph.CONSTANT:
            if node.op in CONDITIONS:
                return f"(Value({self.operand(graph.select(node, ONE, ZERO))}) != 0)"
            return f"c[{self.constants.setdefault(node, len(self.constants))}]"
        if node.name:
            return {"voltage": "v", "state": f"y.{node.name}"}.get(node.op, node.name)
        return self.operand(self.cheaper[node]) if node in self.cheaper else super().operand(node)


def _declaration(macro: str, items: list[str]) -> str:
    return f"    {macro}(\n" + ",\n".join(8 * " " + item for item in items) + ");"


def _with_values(leaves: list[Node]) -> list[str]:
    return [f"{leaf.name} = {_number(leaf.value)}" for leaf in leaves]


def _targets(rates: Rates) -> dict[str, Node]:
    return {f"dy.{state.name}": rate for state, rate in rates.items()}


def _rates(cell: Cell, scheme: Scheme, constants: dict[Node, int]) -> _Kernel:
    currents = {f"step.currents.{name}": current for name, current in cell.currents.items()}
    fixed = _targets(scheme.fixed) | currents
    midpoint = _targets(scheme.midpoint) | {
        target: graph.add(current, graph.mul(slope(current, scheme.states[0]), scheme.voltage_shift))
        for target, current in currents.items()
    }
    kernel = _Kernel(cell, [*fixed.values(), *midpoint.values()], constants)
    for each in cell.equations:
        if each.state in scheme.fixed and not each.relaxes:
            kernel.operand(each.derivative)
    same = {target: node for target, node in fixed.items() if node is midpoint[target]}
    kernel.assign(same)
    is_midpoint = "std::remove_cvref_t<decltype(step)>::is_midpoint"
    for condition, values in (is_midpoint, midpoint), ("!" + is_midpoint, fixed):
        with kernel.scope(f"if constexpr ({condition}) {{", "}"):
            kernel.assign({target: node for target, node in values.items() if target not in same})
    return kernel


def _has_layers(constants: list[Node]) -> bool:
    """Whether it follows O'Hara and Rudy, whose parameter celltype is 1 for epi, 2 for mid, and else endo."""
    tested = {node.args[1].value for node in constants if node.op == "==" and node.args[0].name == "celltype"}
    return tested == {1, 2}


def write_header(cell: Cell) -> str:
    scheme = choose_scheme(cell)
    constants: dict[Node, int] = {}
    gates = _Kernel(cell, list(scheme.gates.values()), constants)
    gates.assign(_targets(scheme.gates))
    rates = _rates(cell, scheme, constants)
    wanted = list(constants) or [graph.leaf("parameter", "unused", 0)]  # C++ has no empty list of members
    nodes = graph.below(wanted)

    derive = _Body(cell.labels)
    if _has_layers(nodes):
        derive.lines.append("if (layer != WallLayer::unnamed) p.celltype = std::array{0, 2, 1}[int(layer)];")
    values = ", ".join(f"{derive.operand(node)}[0]" for node in wanted)
    derive.lines += textwrap.wrap(f"return {{{values}}};", 112, subsequent_indent=8 * " ")
    parameters = sorted((node for node in nodes if node.op == "parameter"), key=lambda node: node.name)
    lists = {
        "VIVACE_PARAMETERS": _with_values(parameters),
        "VIVACE_STATE": _with_values(scheme.states),
        "VIVACE_CURRENTS": list(cell.currents),
    }
    return HEADER.format(
        name=cell.name,
        declarations="\n".join(_declaration(macro, items) for macro, items in lists.items() if items),
        gate_count=len(scheme.gates),
        chain_count=scheme.chain_count,
        count=len(wanted),
        derive_from="Parameters<double> p, WallLayer layer" if _has_layers(nodes) else "const Parameters<double>& p",
        derive=derive.text(),
        gates=gates.text(),
        rates=rates.text(),
    )
