#pragma once

// A built-in cell is a struct in a header of its own, which is named in built_in_cells.cpp and in kernels.cu:
//
//     struct Cell {
//         static constexpr int state_count, constant_count;
//         static constexpr unsigned resident_threads;  // in single precision, on a GPU: 512, or more if it is small
//         static CellDescription describe();
//         static std::array<double, constant_count> constants(std::span<const double> factors, CellType type);
//
//         template <class Real, int N, class Constants>  // `constant(k)` is a batch
//         VIVACE_INLINE static Batch<Real, N> evaluate(const DueCells<Real, N>& cells, const Constants& constant);
//
//         using Grl1 = ...;  // optional: another such struct, which the method "grl1" evaluates
//     };
//
// tests/models/cardiac/two_currents.hpp is a whole one in fifty lines.

#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The ionic model of such a struct. Its parameters are factors on its conductances.
template <class Cell> class BuiltInModel final : public IonicModel {
public:
    BuiltInModel() : IonicModel(Cell::describe()) {}

    std::optional<std::size_t> find_parameter(std::string_view name) const override {
        for (std::size_t i = 0; i < description().conductances.size(); ++i) {
            if (equal_ignoring_case(description().conductances[i].name, name)) return i;
        }
        return {};
    }

    std::string no_such_parameter(std::string_view name) const override {
        std::vector<std::string> names;
        for (const CellDescription::Conductance& conductance : description().conductances)
            names.push_back(conductance.name);
        return "is not one of the cell's conductances; " + suggestion(name, names);
    }

    std::vector<double> constants(std::span<const double> parameters, CellType type) const override {
        const std::array<double, Cell::constant_count> values = Cell::constants(parameters, type);
        return {values.begin(), values.end()};
    }

    CellKernels kernels(Device device) const override {
        const auto run = [device]<class Real>(const LazyStep<Real>& step, std::size_t first, std::size_t end) {
            if constexpr (requires { typename Cell::Grl1; }) {
                if (step.method == Method::grl1)
                    return for_each(device, first, end, BuiltInStep<typename Cell::Grl1, Real>{step});
            }
            for_each(device, first, end, BuiltInStep<Cell, Real>{step});
        };
        return {run, run};
    }
};

/// The cell as it is published.
template <class Cell> CellKind built_in() {
    const auto model = std::make_shared<BuiltInModel<Cell>>();
    return {.model = model, .parameters = std::vector<double>(model->description().conductances.size(), 1)};
}

}  // namespace vivace::cardiac
