#include "vivace/models/agents/simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/models/agents/output/report.hpp"
#include "vivace/models/agents/output/snapshots.hpp"

namespace vivace::agents {
namespace {

class Agents final : public Simulation {
public:
    Agents(const AgentsCase& setup, const Context& context) : setup_(setup), model_(setup.compiled), context_(context) {
        const Communicator& ranks = context.ranks;
        if (setup.replicas == 1) {
            tissues_.push_back(std::make_unique<Tissue>(model_, setup.seed, context));
            return;
        }
        // One thread each, unless that would leave most threads idle.
        side_by_side_ = !context.device.is_gpu() &&
                        (model_.initial_cells < 20000 || setup.replicas >= ranks.size() * context.device.threads());
        const Context own = context.alone_on(side_by_side_ ? Device::cpu() : context.device);
        for (std::uint64_t replica = ranks.rank(); replica < static_cast<std::uint64_t>(setup.replicas);
             replica += ranks.size())
            tissues_.push_back(std::make_unique<Tissue>(model_, setup.seed + replica * 0xA0761D6478BD642F, own));
    }

    double time() const override { return static_cast<double>(step_) * model_.dt; }
    std::int64_t steps() const override { return step_; }

    void advance(double until) override {
        const auto last = std::max(step_ + 1, static_cast<std::int64_t>(std::ceil(until / model_.dt * (1 - 1e-12))));
        const std::int64_t goal = std::min(last, step_ + stride_);
        const Stopwatch watch;
        with_each_tissue([&](Tissue& tissue, std::size_t /*place*/) {
            while (tissue.steps() < goal && tissue.step()) {
            }
        });
        struct Progress {
            Extent steps, seconds;
            bool step_too_large = false;
            void operator+=(const Progress& other) {
                steps += other.steps, seconds += other.seconds, step_too_large = step_too_large || other.step_too_large;
            }
        };
        Progress own;
        std::string shortage;
        own.seconds += watch.seconds();
        for (const auto& tissue : tissues_) {
            own += {{1.0 * tissue->steps(), 1.0 * tissue->steps()}, {}, tissue->step_was_too_large()};
            shortage = std::max(shortage, tissue->shortage());
        }
        const Progress all = all_sum(context_.ranks, own);
        const double per_second = static_cast<double>(goal - step_) / all.seconds.high;
        stride_ = static_cast<std::int64_t>(
            std::clamp(per_second, 1.0, 4.0 * static_cast<double>(std::min<std::int64_t>(stride_, 1e6))));
        step_ = static_cast<std::int64_t>(all.steps.low);
        if (all.step_too_large)
            context_.log.warn(
                "a step has pushed a cell by over half its radius. If the tissue oscillates, shorten time.step.");
        if (step_ >= goal) return;
        context_.log.warn("stopped for want of memory: {} There, go on with --resume.",
                          std::ranges::max(all_gather_text(context_.ranks, shortage)));
        context_.stop.request(StopToken::Reason::memory);
    }

    Row observe() override {
        measure();
        Row row;
        for (const Observables::Reading& reading : measurements_.mean)
            row.emplace_back(column_of(reading), reading.value);
        for (std::size_t i = 0; i < measurements_.mean.size() && setup_.replicas > 1; ++i) {
            if (measurements_.mean[i].path.back() == "live")
                row.emplace_back(column_of(measurements_.mean[i]) + "_sd", measurements_.sd[i]);
        }
        return row;
    }

    Geometry geometry() const override {
        const Space& space = model_.space;
        ImageGrid image{{}, {space.low}, space.voxel};
        std::copy_n(space.voxels.begin(), space.dimensions, image.cells.begin());
        if (space.dimensions == 2) image.origin[2] += space.side(2) / 2;
        return image;
    }

    std::vector<Field> fields(const std::vector<std::string>& names) override {
        std::vector<Field> all;
        for (int i = 0; i < std::ssize(model_.substances) && holds_first(); ++i) {
            const Substance& substance = tissues_[0]->substance(i);
            if (substance.is_whole() && !context_.ranks.is_root()) continue;
            if (std::ranges::count(names, model_.substances[i].name) > 0) all.push_back(substance.field());
        }
        return all;
    }

    std::vector<StateArray> arrays() override {
        if (!holds_first()) return {};
        Tissue& tissue = *tissues_[0];
        tissue.refresh();  // drops the rows of cells that are gone
        std::vector<StateArray> all = tissue.cells().arrays();
        for (int i = 0; i < std::ssize(model_.substances); ++i) all.push_back(tissue.substance(i).array());
        return all;
    }

    void record(std::size_t output, ResultsFolder* folder) override {
        with_first([&](Tissue& tissue) {
            write_frame(tissue, measurements_.first.centroid, setup_.output.cells == AgentsOutput::Snapshots::all,
                        output, folder);
        });
    }

    void conclude(Outcome& outcome, const History& history) override {
        measure();
        Timing own;
        for (const auto& tissue : tissues_) own += tissue->timing();
        measurements_.timing = all_sum(context_.ranks, own);
        measurements_.time = time();
        with_first([&](Tissue& tissue) {
            if (history.has_folder && setup_.output.cells != AgentsOutput::Snapshots::none)
                write_last_cells(tissue, history.series.column("time"), history.folder);
            if (history.has_folder && model_.lineage) write_lineage(tissue, history.folder);
            on_root(tissue.context().ranks, [&] {
                if (history.has_folder) remove_frames_from(history.series.rows.size(), *history.folder);
                report(setup_, measurements_, history, outcome);
            });
        });
    }

    void state(Archive& archive) override {
        const auto is_here = [&](int replica) {
            return setup_.replicas == 1 || replica % context_.ranks.size() == context_.ranks.rank();
        };
        Contents contents{model_.vocabulary.types(),
                          Cells(Device::cpu(), model_.columns).names(),
                          {},
                          model_.dt * model_.phenotype_every};
        for (const CompiledSubstance& substance : model_.substances) contents.substances.push_back(substance.name);
        const int stored_replicas = list_contents(archive, contents);
        if (archive.purpose() != Archive::Purpose::start_from) archive.value("step", step_);
        auto tissue = tissues_.begin();
        for (int replica = 0; replica < setup_.replicas; ++replica) {
            const ArchiveSlot slot(replica % stored_replicas, stored_replicas);
            if (archive.restoring()) {
                if (is_here(replica)) (*tissue++)->restore(archive, slot, contents);
            } else {
                is_here(replica) ? (*tissue++)->save(archive, slot) : Tissue::list_absent(model_, archive, slot);
            }
        }
    }

private:
    /// Returns how many replicas the archive has.
    int list_contents(Archive& archive, Contents& contents) const {
        const Space& space = model_.space;
        const Json grid{space.voxels, space.voxel, space.low};
        Json all{{"types", contents.types},
                 {"columns", contents.columns},
                 {"substances", contents.substances},
                 {"phenotype_step", contents.phenotype_step},
                 {"replicas", setup_.replicas},
                 {"dimensions", space.dimensions},
                 {"grid", grid}};
        archive.value("contents", all);
        contents = {all.at("types"), all.at("columns"), all.at("substances"), all.at("phenotype_step")};
        const std::vector<std::string>& types = model_.vocabulary.types();
        if (std::ranges::mismatch(contents.types, types).in1 != contents.types.end())
            throw InputError("start_from names a run with the types {}. List these first, in that order.",
                             all["types"].dump());
        const bool shares_substance = std::ranges::find_first_of(model_.substances, contents.substances, {},
                                                                 &CompiledSubstance::name) != model_.substances.end();
        if (all.at("dimensions") != space.dimensions || (shares_substance && all.at("grid") != grid))
            throw InputError("start_from names a run on another grid. Keep its domain's min, max and voxel.");
        if (all.at("replicas") == 1 && setup_.replicas > 1 && context_.ranks.size() > 1)
            throw InputError(
                "replicas can start from a single run only on one rank. Run without mpirun, or give that run replicas "
                "too.");
        return all.at("replicas");
    }

    bool holds_first() const { return setup_.replicas == 1 || context_.ranks.is_root(); }

    /// For the one replica whose cells and fields are written.
    void with_first(const std::function<void(Tissue&)>& work) {
        setup_.replicas == 1 ? work(*tissues_[0]) : on_root(context_.ranks, [&] { work(*tissues_[0]); });
    }

    void with_each_tissue(const std::function<void(Tissue&, std::size_t)>& work) {
        if (setup_.replicas == 1) return work(*tissues_[0], 0);
        std::vector<std::exception_ptr> errors(tissues_.size());
        parallel_for(side_by_side_ ? context_.device : Device::cpu(), tissues_.size(), [&](std::size_t place) {
            try {
                work(*tissues_[place], place);
            } catch (...) {
                errors[place] = std::current_exception();
            }
        });
        fail_together(context_.ranks, [&] {
            for (const std::exception_ptr& error : errors) {
                if (error) std::rethrow_exception(error);
            }
        });
    }

    void measure() {
        std::vector<Observables> all_observables(tissues_.size());
        with_each_tissue(
            [&](Tissue& tissue, std::size_t place) { all_observables[place] = measure_observables(tissue); });
        std::vector<double> values;
        for (const Observables& observables : all_observables) {
            for (const Observables::Reading& reading : observables.readings) values.push_back(reading.value);
        }
        if (setup_.replicas > 1) values = all_join(context_.ranks, values);
        // From the order of the ranks to that of the replicas, so that the means have the same bits on any number.
        const std::size_t width = values.size() / setup_.replicas;
        measurements_.of_replicas.assign(setup_.replicas, {});
        const double* next = values.data();
        for (int rank = 0; rank < context_.ranks.size(); ++rank) {
            for (int replica = rank; replica < setup_.replicas; replica += context_.ranks.size(), next += width)
                measurements_.of_replicas[replica].assign(next, next + width);
        }
        if (!all_observables.empty()) measurements_.first = std::move(all_observables[0]);
        measurements_.mean = measurements_.first.readings;
        measurements_.sd.assign(width, 0);
        for (std::size_t i = 0; i < measurements_.mean.size(); ++i) {
            double sum = 0;
            for (const auto& row : measurements_.of_replicas) sum += row[i];
            const double mean = measurements_.mean[i].value = sum / setup_.replicas;
            for (const auto& row : measurements_.of_replicas) measurements_.sd[i] += square(row[i] - mean);
            measurements_.sd[i] = std::sqrt(measurements_.sd[i] / std::max(setup_.replicas - 1, 1));
        }
    }

    const AgentsCase& setup_;
    const CompiledModel& model_;
    Context context_;
    std::vector<std::unique_ptr<Tissue>> tissues_;  // this rank's
    bool side_by_side_ = false;
    std::int64_t step_ = 0;
    std::int64_t stride_ = 1;  // about a second's steps
    Measurements measurements_;
};

}  // namespace

std::unique_ptr<Simulation> make_simulation(const AgentsCase& setup, const Context& context) {
    return std::make_unique<Agents>(setup, context);
}

}  // namespace vivace::agents
