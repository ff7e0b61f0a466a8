"""A CellML file, through Myokit, as a cell in mV and ms whose stimulus is Vivace's."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import myokit
import myokit.formats
from myokit.lib import guess

from . import CellmlError, graph
from .analysis import linear, relaxation
from .graph import ONE, ZERO, Node

BUILDERS: dict[str, Callable[..., Node]] = {
    "PrefixPlus": lambda p: p,
    "PrefixMinus": graph.negative,
    "Plus": graph.add,
    "Minus": graph.subtract,
    "Multiply": graph.mul,
    "Divide": graph.divide,
    "Power": graph.power,
    "Sqrt": partial(graph.make, "sqrt"),
    "Abs": partial(graph.make, "abs"),
    "Exp": graph.exp,
    "Log": lambda p, base=None: graph.divide(graph.make("log", p), graph.make("log", base) if base else ONE),
    "Log10": lambda p: graph.mul(graph.make("log", p), graph.literal(1 / math.log(10))),
    "Less": partial(graph.make, "<"),
    "LessEqual": partial(graph.make, "<="),
    "More": partial(graph.make, ">"),
    "MoreEqual": partial(graph.make, ">="),
    "Equal": partial(graph.make, "=="),
    "NotEqual": partial(graph.make, "!="),
    "And": partial(graph.join, "&"),
    "Or": partial(graph.join, "|"),
    "Not": lambda p: graph.make("==", graph.select(p, ONE, ZERO), ZERO),
    "If": graph.select,
}
# Those of C++'s words that a modeler might take for a name.
RESERVED = re.compile(
    "and|auto|case|char|class|const|default|delete|do|double|export|float|for|if|int|long|new|not|or|"
    "return|short|signed|static|switch|this|try|union|void|Parameters|State|Currents"
)
STIMULUS = graph.leaf("step", "step.stimulus", 0)


@dataclass
class Equation:
    state: Node
    derivative: Node
    relaxes: tuple[Node, Node] | None  # toward which value and at what rate, for Rush and Larsen's method
    is_gate: bool  # those two depend on the voltage alone
    is_dimensionless: bool


@dataclass
class Cell:
    name: str
    equations: list[Equation]  # the voltage's is the first
    currents: dict[str, Node]  # through the membrane, in pA/pF and positive outward
    labels: dict[Node, str]  # what the file calls some of the nodes


def _load(file: Path) -> myokit.Model:
    try:
        with warnings.catch_warnings(action="ignore"):  # about units, mostly, in files that run well
            model = myokit.formats.importer("cellml").model(str(file))
        model.validate()
    except Exception as error:  # Myokit's own, and those of the XML parser
        raise CellmlError(
            f"Myokit cannot read it: {str(error).rstrip('.')}. It must be one CellML file without imports, of ordinary "
            "differential equations; OpenCOR can flatten and validate a model."
        ) from error
    return model


def _factor(variable: myokit.Variable, unit: str, role: str) -> float:
    """From the variable's unit to ours."""
    try:
        return float(myokit.Unit.conversion_factor(variable.unit(myokit.UNIT_STRICT), unit))
    except myokit.IncompatibleUnitError as error:
        raise CellmlError(
            f"{variable.qname()}, {role}, is in {variable.unit()}. Give it a unit that converts to {unit}."
        ) from error


def _is_written_as_relaxation(state: myokit.Variable) -> bool:
    """(steady - y) / tau. Other linear states exchange matter, which Rush and Larsen's method does not conserve."""
    rhs = state.rhs()
    return isinstance(rhs, myokit.Divide) and isinstance(rhs[0], myokit.Minus) and rhs[0][1] == myokit.Name(state)


def _summands(formula: myokit.Expression) -> list[myokit.Variable]:
    """The variables that a formula adds up, with constant factors, and those that they add up in turn."""
    varying = [operand for operand in formula if not operand.is_constant()]
    if isinstance(formula, myokit.Name) and formula.var().is_intermediary():
        return [formula.var(), *_summands(formula.var().rhs())]
    is_sum = isinstance(formula, myokit.Plus | myokit.Minus | myokit.PrefixMinus)
    is_scaled = isinstance(formula, myokit.Multiply | myokit.Divide) and len(varying) == 1
    has_state = any(isinstance(each, myokit.Name) and each.var().is_state() for each in varying)  # as V - E has
    if has_state or not (is_sum or is_scaled):
        return []
    return [variable for operand in varying for variable in _summands(operand)]


def _names_of(group: list[myokit.Variable]) -> dict[myokit.Variable, str]:
    """The file's own, with the component's in front where two would be the same."""
    count = Counter(variable.name() for variable in group)
    names = {each: each.name() if count[each.name()] == 1 else each.qname().replace(".", "_") for each in group}
    return {variable: name + "_" if RESERVED.fullmatch(name) else name for variable, name in names.items()}


class _Translator:
    def __init__(self, model: myokit.Model) -> None:
        self.voltage = guess.membrane_potential(model)
        if self.voltage is None or not self.voltage.is_state():
            raise CellmlError(
                "no membrane voltage was found. It must have a differential equation, and be called membrane.V or be "
                "annotated as oxmeta:membrane_voltage."
            )
        self.model = model
        self.stimulus = guess.stimulus_current(model)
        self.states = sorted(model.states(), key=lambda state: state is not self.voltage)
        self.per_ms = graph.literal(1 / _factor(model.time(), "ms", "the time"))
        self.names = self.choose_names()
        self.scales = {self.voltage: _factor(self.voltage, "mV", "the membrane voltage")}
        for state in self.states:
            if self.names[state].lower().replace("_", "") == "cai":
                self.scales[state] = (
                    _factor(state, "mM", "the calcium") if state.unit() != myokit.units.dimensionless else 1
                )
        self.nodes: dict[myokit.Variable, Node] = {}

    def choose_names(self) -> dict[myokit.Variable, str]:
        constants = [v for v in self.model.variables(deep=True) if not v.is_state() and v.is_literal()]
        return _names_of(self.states) | _names_of(constants)

    def leaf_of(self, state: myokit.Variable) -> Node:
        start = state.initial_value(as_float=True) * self.scales.get(state, 1)
        return graph.leaf("voltage" if state is self.voltage else "state", self.names[state], start)

    def derivative_of(self, state: myokit.Variable) -> Node:
        in_ms = graph.mul(self.expression(state.rhs(), state), self.per_ms)
        return graph.mul(in_ms, graph.literal(self.scales.get(state, 1)))

    def current_scales(self) -> dict[myokit.Variable, Node]:
        """The terms of dV/dt that the file names, each with the factor that makes it an outward current in pA/pF."""
        scales = {}
        for current in dict.fromkeys(_summands(self.voltage.rhs())):
            self.use_stimulus(ZERO)
            self.nodes[current] = unit = graph.leaf("step", "current", 0)
            split = linear(self.derivative_of(self.voltage), unit)
            if current is not self.stimulus and split and split[1].rank != graph.VARYING and split[1].value != 0:
                scales[current] = graph.negative(split[1])
        return scales

    def relaxation_of(self, state: myokit.Variable) -> tuple[Node, Node]:
        """Of a state that is written as one. Its steady state and its time constant may depend on it."""
        steady, time = (self.expression(part, state) for part in (state.rhs()[0][0], state.rhs()[1]))
        return graph.mul(steady, graph.literal(self.scales.get(state, 1))), graph.divide(self.per_ms, time)

    def use_stimulus(self, node: Node) -> None:
        self.nodes = {self.stimulus: node} if self.stimulus is not None else {}

    def variable(self, variable: myokit.Variable) -> Node:
        if variable not in self.nodes:
            if variable.is_state():
                node = graph.mul(self.leaf_of(variable), graph.literal(1 / self.scales.get(variable, 1)))
            elif variable in self.names:
                node = graph.leaf("parameter", self.names[variable], float(variable.eval()))
            else:
                node = self.expression(variable.rhs(), variable)
            self.nodes[variable] = node
        return self.nodes[variable]

    def expression(self, formula: myokit.Expression, owner: myokit.Variable) -> Node:
        kind = type(formula).__name__
        if kind == "Number":
            return graph.literal(formula.eval())
        if kind == "Derivative":
            return self.expression(formula.var().rhs(), formula.var())
        if kind == "Name":
            if formula.var().is_bound():
                raise CellmlError(
                    f"{owner.qname()} depends on the time, as only the stimulus may. Make it a constant; or, if it is "
                    "the stimulus, call it i_stim."
                )
            return self.variable(formula.var())
        if kind not in BUILDERS and kind != "Piecewise":
            raise CellmlError(
                f"{owner.qname()} uses {kind.lower()}, which is not supported. Write it with + - * /, power, root, "
                "exp, ln, log, abs and piecewise."
            )
        operands = [self.expression(operand, owner) for operand in formula]
        while kind == "Piecewise" and len(operands) > 1:
            operands[-3:] = [graph.select(*operands[-3:])]
        return operands[0] if kind == "Piecewise" else BUILDERS[kind](*operands)


def read_cell(file: Path) -> Cell:
    translator = _Translator(_load(file))
    voltage = translator.leaf_of(translator.voltage)

    scales = translator.current_scales()

    # The file's stimulus, in whatever unit and sign, becomes the current that adds Vivace's to dV/dt. It then also
    # carries whichever ion the file makes it carry.
    translator.use_stimulus(STIMULUS)
    split = linear(translator.derivative_of(translator.voltage), STIMULUS)
    gain = split[1] if split and split[1].rank != graph.VARYING and split[1].value != 0 else None
    translator.use_stimulus(graph.divide(STIMULUS, gain) if gain else ZERO)

    equations = []
    for state in translator.states:
        y, derivative = translator.leaf_of(state), translator.derivative_of(state)
        if y is voltage:
            equations.append(Equation(y, derivative if gain else graph.add(derivative, STIMULUS), None, False, False))
            continue
        relaxes = relaxation(derivative, y)
        is_gate = relaxes is not None and derivative.inputs == {voltage.name, y.name}
        if not is_gate:
            relaxes = relaxes or translator.relaxation_of(state) if _is_written_as_relaxation(state) else None
        is_dimensionless = not any(state.unit(myokit.UNIT_STRICT).exponents())
        equations.append(Equation(y, derivative, relaxes, is_gate, is_dimensionless))
    currents = {name: graph.mul(scales[each], translator.variable(each)) for each, name in _names_of([*scales]).items()}
    labels = {node: variable.name() for variable, node in reversed(translator.nodes.items())}
    return Cell(translator.model.name(), equations, currents, labels)
