#pragma once

#include "vivace/core/vec3.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/numerics/grid/resample.hpp"
#include "vivace/numerics/grid/stencils.hpp"

namespace vivace {

/// A Grid with the manners of a BlockGrid, whose comments hold here too: code written for one runs on the other.
template <class Number> class UniformGrid : public Grid<Number> {
public:
    using Real = Number;
    using Base = Grid<Real>;
    static constexpr bool is_uniform = true;

    explicit UniformGrid(Base grid) : Base(std::move(grid)) {}
    UniformGrid coarser() const { return UniformGrid(Base::coarser()); }

    using Base::dimensions, Base::layout, Base::own, Base::scratch;
    std::size_t field_size() const { return this->bytes_per_field() / sizeof(Real); }
    Spacing<Real> spacings() const { return {Real(1 / (this->spacing() * layout().cells[0]))}; }

    GridField<Real> copy_of(View<const Real> field) {
        GridField<Real> copy = scratch();
        for_each(Assign<Real>{copy, field});
        return copy;
    }

    /// A plane at a time, since the host may have less memory than the device.
    template <std::size_t K, class Values> std::array<GridField<Real>, K> fields_of(const Values& values) {
        std::array<GridField<Real>, K> fields;
        for (GridField<Real>& field : fields) field = scratch();
        std::array<std::vector<Real>, K> plane;
        plane.fill(std::vector<Real>((own().length(1) - 1) * layout().stride[1] + own().length(0)));
        for (Int3 corner = own().first; corner[2] < own().end[2]; ++corner[2]) {
            const int start = layout().index(corner);
            parallel_for(this->device(), own().length(1), [&](std::size_t row) {
                for (Int3 p{corner[0], corner[1] + static_cast<int>(row), corner[2]}; p[0] < own().end[0]; ++p[0]) {
                    const std::array<double, K> here = values(center_of(p));
                    for (std::size_t k = 0; k < K; ++k) plane[k][layout().index(p) - start] = Real(here[k]);
                }
            });
            for (std::size_t k = 0; k < K; ++k) fields[k].buffer().upload(plane[k], start);
        }
        return fields;
    }

    std::vector<std::uint64_t> ids() const {
        return tabulate(this->device(), own().size(), [&](std::size_t i) -> std::uint64_t {
            return this->whole().number(own().voxel(static_cast<unsigned>(i)));
        });
    }
    Vec3 center_of(std::size_t number) const { return center_of(own().voxel(number)); }

    void exchange(const Ghosts<Real>& ghosts) { Base::exchange({ghosts.fields, ghosts.depth}); }
    void redo_seams(const Ghosts<Real>& /*ghosts*/) const {}

    template <class Spare> View<Real> coarsened(View<Real> field, const UniformGrid& coarse, const Spare& spare) const {
        const View<Real> mean = spare();
        coarse.for_each(Average<Real>{Children<Real>::in(*this), field, mean});
        return mean;
    }
    GridField<Real> refined(View<Real> field, UniformGrid& coarse) {
        GridField<Real> result = scratch();
        coarse.exchange({{field}});
        for_each(Interpolate<Real>{coarse.layout(), field, result});
        return result;
    }

    template <class Kernel> void for_each(const Kernel& kernel) const { Base::for_each(kernel); }
    template <class Kernel> void for_each(const Ghosts<Real>& ghosts, const Kernel& kernel) {
        Base::for_each({ghosts.fields, ghosts.depth}, kernel);
    }

    template <class Rule> GridVector<Real> on_faces(const Rule& rule) {
        GridVector<Real> faces = this->scratch_vector();
        this->for_each_face(OnFaces<Rule>{rule, faces});
        return faces;
    }

    template <class Law> auto balance(const Ghosts<Real>& ghosts, const Law& law) {
        if constexpr (ReducingKernel<Balance<Law>>) {
            exchange(ghosts);
            return this->reduce(Balance<Law>{law, spacings()});
        } else {
            for_each(ghosts, Balance<Law>{law, spacings()});
        }
    }

private:
    Vec3 center_of(const Int3& voxel) const {
        Vec3 center{};
        for (int axis = 0; axis < dimensions(); ++axis) center[axis] = (voxel[axis] + 0.5) * this->spacing();
        return center;
    }
};

}  // namespace vivace
