#pragma once

#include <map>

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// What kinds of cell a rank's rows hold. It never changes, and so is shared by a tissue's branches.
template <class Real> struct CellClasses {
    Buffer<std::uint16_t> of_row;
    std::vector<Real> classes;  ///< as LazyStep reads them, without the stimuli
    Buffer<Real> constants;     ///< of a plug-in
};

/// The cell model in each of a rank's rows, built in or a plug-in: its states but for the voltage, and its kernel.
template <class Real> class CellStates {
public:
    CellStates(const MonodomainProblem& setup, const Diffusion<Real>& diffusion, std::size_t stride,
               CellClasses<Real>& kinds);

    /// Fills in the kinds, and puts the cells in their initial state. Returns its voltage, for the padded rows.
    std::vector<Real> initialize();
    void copy_from(const CellStates& other) { states_.copy_from(other.states_); }

    /// Sets the current into each class.
    void stimulate(std::span<const double> currents);
    /// Adds its own views to the step, and runs it on some rows.
    void step(LazyStep<Real> lazy, std::size_t first, std::size_t end);

    std::size_t state_count() const { return states_.size() / stride_; }
    std::vector<double> states_at(std::size_t row) const;
    std::vector<float> calcium() const;
    void lend_states(std::vector<StateArray>& arrays) const;

    void list_states(Archive& archive);
    void list_types(Archive& archive);

private:
    const MonodomainProblem::Class& class_of(std::int32_t unknown) const {
        return setup_.classes[setup_.cell_class[unknown]];
    }
    const Buffer<double>& bases_of(std::size_t state) const;

    const MonodomainProblem& setup_;
    const CellKeys& model_;  // any one of the cells
    const Diffusion<Real>& diffusion_;
    std::size_t stride_;
    CellClasses<Real>& shared_;
    std::optional<PluginKernels> plugin_;
    Buffer<Real> states_, classes_;
    mutable std::map<std::size_t, Buffer<double>> lent_bases_;  // made when first asked for
};

}  // namespace vivace::cardiac
