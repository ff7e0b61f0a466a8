"""A cell as a plug-in's C++ header."""

import math
import textwrap

from . import graph
from .analysis import cheaper_exponentials, singular_voltages
from .graph import CONDITIONS, LITERAL, MINUS_ONE, ONE, ZERO, Node
from .read import Cell, Equation

CALLS = {"exp": "math::exp", "log": "math::log", "pow": "math::pow", "sqrt": "sqrt", "abs": "abs"}
SIGNS = {"add": "+", "mul": "*"}
HEADER = """\
// The CellML model {name!a}, as written by `python -m vivace.cellml`.

#include <array>
#include <vivace/plugin/v1.hpp>

using namespace vivace;

struct Imported {{
{parameters}
{state}

    static std::array<double, {count}> derive(const Parameters<double>& p) {{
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

    def __init__(self, cell: Cell, equations: list[Equation], constants: dict[Node, int]) -> None:
        super().__init__(cell.labels)
        self.constants = constants
        nodes = graph.below(node for each in equations for node in each.relaxes or [each.derivative])
        self.cheaper = cheaper_exponentials(nodes)
        self.lines += [f"auto v = y.{cell.equations[0].state.name};", "using Value = decltype(v);"]
        for voltage in singular_voltages(nodes):
            self.lines.append(f"v = away_from(v, {self.operand(voltage)});")
        for each in equations:
            if each.relaxes:
                steady, rate = map(self.operand, each.relaxes)
                change = f"step.relax(y.{each.state.name}, {steady}, {rate})"
            else:
                change = self.operand(each.derivative)
            self.lines.append(f"dy.{each.state.name} = {change};")

    def operand(self, node: Node) -> str:
        if node.rank == graph.CONSTANT:
            if node.op in CONDITIONS:
                return f"(Value({self.operand(graph.select(node, ONE, ZERO))}) != 0)"
            return f"c[{self.constants.setdefault(node, len(self.constants))}]"
        if node.name:
            return {"voltage": "v", "state": f"y.{node.name}", "stimulus": node.name}[node.op]
        return self.operand(self.cheaper[node]) if node in self.cheaper else super().operand(node)


def _declaration(macro: str, leaves: list[Node]) -> str:
    items = ",\n".join(f"        {leaf.name} = {_number(leaf.value)}" for leaf in leaves)
    return f"    {macro}(\n{items});"


def write_header(cell: Cell) -> str:
    constants: dict[Node, int] = {}
    gates = _Kernel(cell, [each for each in cell.equations if each.is_gate], constants)
    rates = _Kernel(cell, [each for each in cell.equations if not each.is_gate], constants)
    wanted = list(constants) or [graph.leaf("parameter", "unused", 0)]  # C++ has no empty list of members

    derive = _Body(cell.labels)
    values = ", ".join(f"{derive.operand(node)}[0]" for node in wanted)
    derive.lines += textwrap.wrap(f"return {{{values}}};", 112, subsequent_indent=8 * " ")
    parameters = sorted((node for node in graph.below(wanted) if node.op == "parameter"), key=lambda node: node.name)
    return HEADER.format(
        name=cell.name,
        parameters=_declaration("VIVACE_PARAMETERS", parameters),
        state=_declaration("VIVACE_STATE", [each.state for each in cell.equations]),
        count=len(wanted),
        derive=derive.text(),
        gates=gates.text(),
        rates=rates.text(),
    )
