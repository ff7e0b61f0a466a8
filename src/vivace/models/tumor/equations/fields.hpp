#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace vivace::tumor {

/// A field that a case may ask for.
struct FieldKind {
    std::string_view name, unit, label;
};

inline constexpr auto field_kinds = std::to_array<FieldKind>({
    {"viable", "", "Viable fraction"},
    {"dead", "", "Dead fraction"},
    {"matrix", "", "Matrix fraction"},
    {"host", "", "Host fraction"},
    {"blood", "", "Blood vessels"},
    {"lymph", "", "Lymph vessels"},
    {"myofibroblasts", "", "Myofibroblasts"},
    {"immune", "", "T cells"},
    {"pressure", "", "Solid pressure"},
    {"dilation", "", "Elastic dilation"},
    {"oxygen", "mmHg", "Oxygen"},
    {"glucose", "mM", "Glucose"},
    {"lactate", "mM", "Lactate"},
    {"bicarbonate", "mM", "Bicarbonate"},
    {"carbon_dioxide", "mM", "Carbon dioxide"},
    {"ph", "", "pH"},
    {"sodium", "mM", "Sodium"},
    {"chloride", "mM", "Chloride"},
    {"growth_factor", "", "Growth factor"},
    {"angiogenic_factor", "", "Angiogenic factor"},
    {"enzyme", "", "Degrading enzyme"},
    {"drug", "", "Drug, relative to plasma"},
    {"fluid_pressure", "mmHg", "Fluid pressure"},
    {"fluid_speed", "mm/day", "Fluid speed"},
});

inline const FieldKind& field_kind(std::string_view name) {
    return *std::ranges::find(field_kinds, name, &FieldKind::name);
}

}  // namespace vivace::tumor
