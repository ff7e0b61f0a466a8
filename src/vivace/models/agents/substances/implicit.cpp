// One unsplit backward Euler step of dt (min), with the cells' terms in the matrix. Unlike BioFVM's, this scheme is
// ours:
//
//     (c' - c) / tau = D lap c' - (decay + sink) c' + gain,     tau = (exp(decay dt) - 1) / decay
//
// With tau in place of dt (exponential fitting) the decay is exact at any step, and steady states are unchanged.

#include "vivace/core/error.hpp"
#include "vivace/models/agents/substances/secretion.hpp"
#include "vivace/models/agents/substances/substance.hpp"
#include "vivace/numerics/multigrid/multigrid.hpp"

namespace vivace::agents {
namespace {

class ImplicitSubstance final : public Substance {
public:
    ImplicitSubstance(const CompiledModel& model, int index, Device device, const Communicator& ranks)
        : Substance(model, index, device, ranks),
          dt_(own_.every * model.dt),
          per_time_(own_.keys.decay > 0 ? own_.keys.decay / std::expm1(own_.keys.decay * dt_) : 1 / dt_),
          coupling_(own_.keys.diffusion / square(model.space.voxel)),
          tolerance_(*model.parameters->numerics.tolerance),
          free_(faces_during(0, 0).free(model.space.voxels)),
          sinks_(device, level_.buffer().size()),
          gains_(device, level_.buffer().size()) {
        if (!shared_out_) return;
        inner_.emplace(device, ranks, model.space.dimensions, Int3{free_.length(0), free_.length(1), free_.length(2)},
                       model.space.voxel);
        multigrid_.emplace(*inner_);
        for (int axis = 0; axis < model.space.dimensions && faces_during(0, 0).any(); ++axis) {
            wall_weights_[axis] = inner_->scratch();
            inner_->for_each_face(WeighWalls{.axis = axis, .faces = wall_weights_[axis]});
        }
    }

    void before_cells(const TissueView& tissue, std::size_t cells) override {
        if (tissue.step % own_.every != 0) return;
        const FixedFaces faces = faces_during(tissue.time, dt_);
        hold(faces);
        const auto [sink_units, gain_units] = deposit({tissue, index_}, cells);
        GridField<double> absorption = grid_.scratch();
        GridField<double> source = grid_.scratch();
        for_each(device_, grid_.own().size(),
                 Assemble{.layout = grid_.layout(),
                          .box = grid_.own(),
                          .sinks = sinks_.view(),
                          .gains = gains_.view(),
                          .per_sink = 1 / sink_units,
                          .per_gain = 1 / gain_units,
                          .per_time = per_time_,
                          .decay = own_.keys.decay,
                          .walls = shared_out_ ? faces : FixedFaces{},
                          .coupling = coupling_,
                          .level = level_,
                          .absorption = absorption,
                          .source = source});
        const ImplicitSystem system{
            .absorption = absorption, .source = source, .coupling = coupling_, .wraps = model_.space.is_periodic()};
        if (!(shared_out_ ? solve_by_multigrid(system, faces) : solve_by_chebyshev(system, faces))) {
            throw NumericalError(
                "the implicit solve for {} did not converge at {:.6g} min. Shorten its step, or lower its highest "
                "rates of uptake and secretion.",
                own_.name, tissue.time);
        }
        fetch_window();
    }

private:
    /// Returns the units of the sums: the largest term has 44 bits, which leaves room for a crowded voxel.
    std::pair<double, double> deposit(const Secretion& secretion, std::size_t cells) {
        const LargestRates largest = all_sum(ranks_, reduce(device_, cells, FindLargestRates{secretion}));
        const auto units = [](const Extent& terms) {
            return std::ldexp(1.0, 43 - std::ilogb(std::max(terms.high, 1e-200)));
        };
        Deposit kernel{.secretion = secretion,
                       .layout = windows_.layout,
                       .sinks = sinks_.view(),
                       .gains = gains_.view(),
                       .sink_units = units(largest.sink),
                       .gain_units = units(largest.gain)};
        sinks_.zero();
        gains_.zero();
        if (ranks_.size() == 1) {
            for_each(device_, cells, kernel);
        } else {
            Buffer<std::int64_t> sinks(device_, windows_.boxes[ranks_.rank()].size());
            Buffer<std::int64_t> gains(device_, sinks.size());
            kernel.sinks = sinks.view();
            kernel.gains = gains.view();
            for_each(device_, cells, kernel);
            if (largest.sink.high > 0)
                transfer<std::int64_t>(device_, ranks_, windows_, sinks.view(), owned_patches(), sinks_.view());
            if (largest.gain.high > 0)
                transfer<std::int64_t>(device_, ranks_, windows_, gains.view(), owned_patches(), gains_.view());
        }
        return {kernel.sink_units, kernel.gain_units};
    }

    /// Chebyshev iteration needs no inner products, only bounds on the spectrum; and a maximum is the same in any
    /// order.
    bool solve_by_chebyshev(const ImplicitSystem& system, const FixedFaces& faces) {
        const auto measure = [&] {
            return reduce_voxels(device_, grid_.layout(), free_, MeasureSystem{.system = system, .level = level_});
        };
        auto now = measure();
        double low = per_time_ + own_.keys.decay;
        for (int axis = 0; axis < 3; ++axis) {
            if (faces.fixed[2 * axis] && faces.fixed[2 * axis + 1])
                low += 8 * coupling_ / square(model_.space.voxels[axis] - 1.0);
        }
        const double high =
            (now.high(MeasureSystem::absorption) + 4 * model_.space.dimensions * coupling_) * (1 + 1e-9);
        const double middle = (high + low) / 2;
        const double half_width = (high - low) / 2;
        // A slow change is still followed: the residual must also fall well below its first value.
        const double first = now.high(MeasureSystem::residual);
        const auto allowed = [&] {
            const double scale = now.high(MeasureSystem::level_scale);
            return std::max({tolerance_ * std::min(low * scale, 10 * first), 1e-14 * high * scale, 1e-250});
        };
        GridField<double> next = grid_.copy_of(level_);
        GridField<double> change = grid_.scratch();
        const int between_checks = static_cast<int>(std::clamp(std::sqrt(high / low) / 2, 2.0, 1000.0));
        double weight = half_width / middle;
        for (int done = 0; now.high(MeasureSystem::residual) > allowed(); now = measure()) {
            if (done > 200'000 || !std::isfinite(now.high(MeasureSystem::residual))) return false;
            for (const int end = done + between_checks; done < end; ++done) {
                const double before = weight;
                if (done > 0) weight = 1 / (2 * middle / half_width - before);
                const ChebyshevStep step{.system = system,
                                         .level = level_,
                                         .next = next,
                                         .change = change,
                                         .momentum = done > 0 ? weight * before : 0,
                                         .gain = done > 0 ? 2 * weight / half_width : 1 / middle};
                for_each_voxel(device_, grid_.layout(), free_, step);
                std::swap(level_, next);
            }
        }
        return std::isfinite(now.high(MeasureSystem::residual));
    }

    /// On a grid of the free voxels alone.
    bool solve_by_multigrid(const ImplicitSystem& system, const FixedFaces& faces) {
        Patches inner{{}, inner_->layout()};
        for (int rank = 0; rank < ranks_.size(); ++rank) inner.boxes.push_back(inner_->partition().box(rank));
        for (int axis = 0; axis < 3; ++axis) {
            inner.layout.first[axis] += free_.first[axis];
            for (Box& box : inner.boxes) {
                box.first[axis] += free_.first[axis];
                box.end[axis] += free_.first[axis];
            }
        }
        const auto moved = [&](View<const double> field) {
            GridField<double> copy = inner_->scratch();
            transfer<double>(device_, ranks_, owned_patches(), field, inner, copy);
            return copy;
        };
        GridField<double> level = moved(level_);
        const GridField<double> source = moved(system.source);
        const GridField<double> absorption = moved(system.absorption);
        const double d = own_.keys.diffusion;
        ScalarProblem<double> problem{level, source, absorption, {d, d, d}, std::as_const(wall_weights_)};
        for (int face = 0; face < 6; ++face) problem.fixed[face / 2][face % 2] = faces.fixed[face];
        // Its tolerance is a share of the source, which beside a fixed face is far above level / dt.
        const double tolerance = tolerance_ / (faces.any() ? 1 + coupling_ * dt_ : 1) / 10;
        const Convergence result = multigrid_->solve(problem, {.cycles = 200, .tolerance = tolerance});
        transfer<double>(device_, ranks_, inner, level, owned_patches(), level_);
        return !result.failed;
    }

    double dt_, per_time_, coupling_, tolerance_;
    Box free_;
    Buffer<std::int64_t> sinks_, gains_;
    std::optional<Grid<double>> inner_;
    std::optional<Multigrid<double>> multigrid_;
    GridVector<double> wall_weights_;
};

}  // namespace

std::unique_ptr<Substance> make_implicit(const CompiledModel& model, int index, Device device,
                                         const Communicator& ranks) {
    return std::make_unique<ImplicitSubstance>(model, index, device, ranks);
}

}  // namespace vivace::agents
