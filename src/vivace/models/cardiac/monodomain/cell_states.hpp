#pragma once

#include <map>

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// The cells in a rank's rows: their states but for the voltage, their classes, and their ionic model's kernel.
template <class Real> class CellStates {
public:
    /// In their initial state. The problem must outlive this and its copies.
    CellStates(const MonodomainProblem& problem, const Diffusion<Real>& diffusion, std::size_t stride);
    CellStates(const CellStates& other);
    CellStates(CellStates&&) noexcept = default;

    /// Sets the current into each class.
    void stimulate(const std::vector<Real>& currents) { stimuli_.upload(currents); }

    // For a LazyStep:
    View<Real> states() { return states_.view(); }
    CellViews<Real> views() { return {states(), stride_, cell_class(), constants(), first_alike(), {}}; }
    View<const Real> stimuli() const { return stimuli_.view(); }
    View<const std::uint16_t> cell_class() const { return classes_->of_row.view(); }
    View<const Real> constants() const { return classes_->constants.view(); }
    View<const std::int32_t> first_alike() const { return classes_->first_alike.view(); }
    const CellKernel<Real>& kernel() const { return classes_->kernel; }

    std::size_t state_count() const { return states_.size() / stride_; }
    std::vector<double> download(std::size_t state) const;
    /// What is wrong with the cell in a row that has run away, if anything stands out.
    std::string blame(std::size_t row) const;
    void lend(std::vector<StateArray>& arrays) const;
    /// Adds its arrays to the current table.
    void list(Archive& archive);

private:
    /// What never changes, and so is shared by copies.
    struct Classes {
        Buffer<std::uint16_t> of_row;
        Buffer<Real> constants;
        Buffer<std::int32_t> first_alike;
        CellKernel<Real> kernel;
    };

    const IonicModel& model() const { return *problem_.classes.at(0).cell.model; }
    const Buffer<double>& bases_of(std::size_t state) const;
    void list_types(Archive& archive);

    const MonodomainProblem& problem_;
    std::size_t rows_, stride_;
    std::shared_ptr<const Classes> classes_;
    Buffer<Real> states_, stimuli_;
    mutable std::map<std::size_t, Buffer<double>> lent_bases_;  // made when first asked for
};

}  // namespace vivace::cardiac
