#include "vivace/models/agents/setup/behavior_units.hpp"

#include "vivace/core/error.hpp"

namespace vivace::agents {
namespace {

/// Converts a value to the `unit` of what it is for, and leaves it bare in the case.
double convert_in_place(Quantity& given, const std::string& unit, const std::string& name) {
    if (given.unit == own_unit) return given.value;
    const std::optional<double> value = unit.empty() ? std::nullopt : value_in(given, unit);
    if (!value)
        throw InputError("{} is {}, not {}.", name, unit.empty() ? "a plain number" : dimension_of(unit),
                         dimension_of(given.unit));
    given = {*value, own_unit};
    return *value;
}

const std::string& level_unit(const CompiledModel& model, int substance) {
    return model.parameters->substances[substance].second.unit;
}

/// What a case's values are converted to; empty where it must give a plain number.
std::string input_unit(const CompiledModel& model, int which) {
    const Numbering& number = model.vocabulary.number();
    for (int i = 0; i < number.substances; ++i) {
        if (which == number.of(behavior::secretion_target, i)) return level_unit(model, i);
    }
    return model.vocabulary.unit_of(which);
}

}  // namespace

double behavior_value(const CompiledModel& model, int which, Quantity& given) {
    const double value = convert_in_place(given, input_unit(model, which), model.vocabulary.behavior_name(which));
    model.vocabulary.check_value(which, value);
    return value;
}

double signal_value(const CompiledModel& model, const Signal& signal, const std::string& name, Quantity& given) {
    if (signal.kind == Signal::substance) return convert_in_place(given, level_unit(model, signal.index), name);
    return convert_in_place(given,
                            signal.kind == Signal::time     ? "min"
                            : signal.kind == Signal::volume ? "um^3"
                                                            : "",
                            name);
}

std::string reported_unit(const CompiledModel& model, int which) {
    const Numbering& number = model.vocabulary.number();
    if (which >= number.custom(0)) return "";
    for (int i = 0; i < number.substances; ++i) {
        const std::string& level = level_unit(model, i);
        if (which == number.of(behavior::secretion_target, i)) return level;
        if (which == number.of(behavior::net_export, i)) return level.empty() ? "" : amount_unit(level) + "/min";
        if (which == number.of(behavior::chemotaxis, i)) return "";  // a weight, whose scale is free
    }
    const std::string& unit = model.vocabulary.unit_of(which);
    return unit.empty() ? "1" : unit;
}

std::string amount_unit(const std::string& unit) { return unit.empty() ? "" : unit + "*um^3"; }

}  // namespace vivace::agents
