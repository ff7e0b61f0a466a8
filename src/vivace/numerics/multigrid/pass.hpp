#pragma once

#include "vivace/numerics/multigrid/stencil.hpp"
#include "vivace/numerics/multigrid/tiling.hpp"

namespace vivace::multigrid {

/// result = `halves` half sweeps of (unknown + the parents' correction), and coarse_source = the mean of its residual.
/// A null view counts as 0, or is not written.
template <int K> struct Pass {
    Equations<float, K> equations;
    std::array<View<float>, K> result;
    int halves;
    Layout coarse;
    std::array<View<float>, K> correction, coarse_source;

    VIVACE_INLINE bool restricts() const { return coarse_source[0].data() != nullptr; }
    /// The last half sweep finds its own color's residuals; the other's take a stage.
    VIVACE_INLINE int stages() const { return halves + (restricts() ? 1 : 0); }
};

/// On the box `own` of a 3-D grid, whose corner is even. It reads ghosts as deep as the pass has stages.
template <int K> void run_wavefront(Device device, const Box& own, const Pass<K>& pass);
template <int K> void launch_wavefront(const Box& own, const Pass<K>& pass);  // its CUDA half

/// The fields that a pass reads, numbered: unknowns, sources, absorption and faces.
template <int K, bool Absorbs, bool HasFaces> struct Form {
    static constexpr bool absorbs = Absorbs, has_faces = HasFaces;
    static constexpr int unknowns = K, source = K, absorption = 2 * K, faces = absorption + (absorbs ? 1 : 0);
    static constexpr int fields = faces + (has_faces ? 3 : 0);
    /// Whether it reads the faces on the high walls, which lie one voxel beyond the grid.
    static constexpr int wall_faces = has_faces && K == 1 ? 1 : 0;

    VIVACE_INLINE static View<const float> field(const Equations<float, K>& equations, int number) {
        if (number < source) return equations.unknown[number];
        if (number < absorption) return equations.source[number - source];
        return number < faces ? equations.absorption : equations.faces[number - faces];
    }

    static Tiling tiling(const Box& own, const Pass<K>& pass, const Workers& workers) {
        Int3 reach = pass.equations.voxels.fine.cells;
        for (int& length : reach) length += wall_faces;
        return best_tiling(own, reach, pass.stages(), workers);
    }
};

/// Calls `visit(form)` with the form of the equations.
template <int K, class Visit> void with_form(const Equations<float, K>& equations, const Visit& visit) {
    [[maybe_unused]] const bool absorbs = equations.absorption.data() != nullptr;
    if constexpr (K == 2) {
        visit(Form<2, false, true>());
    } else if (equations.faces[0].data() != nullptr) {
        absorbs ? visit(Form<1, true, true>()) : visit(Form<1, false, true>());
    } else {
        absorbs ? visit(Form<1, true, false>()) : visit(Form<1, false, false>());
    }
}

}  // namespace vivace::multigrid
