#pragma once

#include "vivace/models/cardiac/operator/diffuse.hpp"
#include "vivace/models/cardiac/operator/diffusion_matrix.hpp"

namespace vivace::cardiac {

/// Applies a diffusion matrix to one run's fields, and keeps their ghosts current. Every pass is collective.
template <class Real> class Diffusion {
public:
    Diffusion(std::shared_ptr<const DiffusionMatrix<Real>> matrix, const Context& context)
        : matrix_(std::move(matrix)), device_(context.device), halo_(device_, context.ranks, matrix_->links()) {}

    const DiffusionMatrix<Real>& matrix() const { return *matrix_; }
    const LocalRows& rows() const { return matrix_->rows(); }
    SellMatrixView<Real> view() const { return matrix_->view(); }
    Device device() const { return device_; }
    Buffer<Real> make_field() const { return {device_, rows().padded_size() + rows().ghosts}; }

    /// Runs a kernel that applies the stencil to `field`, over all rows.
    template <class Kernel> void sweep(Buffer<Real>& field, const Kernel& kernel) {
        in_two_parts(field, [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
    }

    /// Calls `run(first, end)` for the rows that read no ghost of `field`, while those travel, and then for the rest.
    template <class Run> void in_two_parts(Buffer<Real>& field, const Run& run) {
        in_two_parts(field, {0, rows().interior, rows().interior, rows().size()}, run);
    }
    /// The same for some of the rows of each part, from the first bound to the second and the third to the fourth.
    template <class Run>
    void in_two_parts(Buffer<Real>& field, const std::array<std::size_t, 4>& bounds, const Run& run) {
        halo_.begin(field.view());
        run(bounds[0], bounds[1]);
        halo_.end(field.view());
        run(bounds[2], bounds[3]);
    }

    void update_ghosts(Buffer<Real>& field) {
        in_two_parts(field, [](std::size_t, std::size_t) {});
    }

    /// Takes `count` steps of `field`. With `keep` = 0 each gives only its change.
    void step(Buffer<Real>& field, Buffer<Real>& scratch, int count, Real keep = 1) {
        for (int k = 0; k < count; ++k) {
            sweep(field, Diffuse<Real>{.matrix = view(), .from = field.view(), .to = scratch.view(), .keep = keep});
            std::swap(field, scratch);
        }
    }

    /// `value(unknown)` for each row, and for the padding that of the last row, so that it holds sound cells.
    template <class T, class Value> std::vector<T> for_rows(const Value& value) const {
        const std::vector<std::int32_t>& unknowns = rows().unknowns;
        std::vector<T> values(rows().padded_size());
        const auto fill = [&](std::size_t row) {
            values[row] = static_cast<T>(value(unknowns[std::min(row, unknowns.size() - 1)]));
        };
        parallel_for(device_, values.size(), fill, 4096);
        return values;
    }

private:
    std::shared_ptr<const DiffusionMatrix<Real>> matrix_;
    Device device_;
    Halo<Real> halo_;
};

}  // namespace vivace::cardiac
