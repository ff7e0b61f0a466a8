#pragma once

// A built-in cell is a model as cell_equations.hpp describes it, in a header of its own, which is named in
// built_in_cells.cpp, kernels.cu and paced_kernels.cu. It also has
//
//     static void describe(CellDescription& cell);  // adds its name, units and conductances to what it declares
//     static constexpr unsigned resident_threads;   // on a GPU, in single precision: 512, or 1024 if it is small
//     using Grl1 = ...;                             // optional: another model, which the method "grl1" evaluates
//
// It may have a fixed step of its own: `static V evaluate(const DueCells<Real, N>& cells, const V* constants)`.

#include "vivace/device/for_each.hpp"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

template <class Cell> class BuiltInModel final : public IonicModel {
public:
    BuiltInModel() : IonicModel(describe(), CellEquations<Cell>::functions()) {}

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

    PacedKernels paced_kernels(Device device) const override {
        const auto run = [device]<class Real>(const PacedBeats<Real>& beats, std::size_t count) {
            for_each(device, count, BuiltInBeats<Cell, Real>{beats});
        };
        return {run, run};
    }

private:
    static CellDescription describe() {
        CellDescription cell =
            declared_cell(plugin::declared<Cell::template Parameters>(Cell::ParametersText),
                          plugin::declared<Cell::template State>(Cell::StateText), CellEquations<Cell>::functions());
        cell.is_built_in = true;
        Cell::describe(cell);
        return cell;
    }
};

/// The cell as it is published.
template <class Cell> CellKind built_in() { return published_cell(std::make_shared<BuiltInModel<Cell>>()); }

}  // namespace vivace::cardiac
