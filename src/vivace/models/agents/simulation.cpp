#include "vivace/models/agents/simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/device/stream.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/agents/output/cell_table.hpp"
#include "vivace/models/agents/output/figures.hpp"
#include "vivace/models/agents/output/snapshots.hpp"

namespace vivace::agents {
namespace {

class Agents final : public Simulation {
public:
    Agents(const CompiledModel& model, StageList stages, const Context& context)
        : model_(model),
          replicas_(model.parameters->replicas),
          snapshots_(model.parameters->output.cells.value()),
          context_(context),
          columns_(columns_of(model, stages)) {
        const Communicator& ranks = context.ranks;
        if (replicas_ == 1) {
            tissues_.push_back(std::make_unique<Tissue>(model, stages, model.seed, context));
            return;
        }
        // One thread each, unless that would leave most threads idle, or one of them fills a GPU.
        const bool is_gpu = context.device.is_gpu();
        side_by_side_ = is_gpu ? model.initial_cells < 1e5
                               : model.initial_cells < 20000 || replicas_ >= ranks.size() * context.device.threads();
        const Context own = context.alone_on(side_by_side_ && !is_gpu ? Device::cpu() : context.device);
        for (std::uint64_t replica = ranks.rank(); replica < static_cast<std::uint64_t>(replicas_);
             replica += ranks.size())
            tissues_.push_back(std::make_unique<Tissue>(model, stages, model.seed + replica * 0xA0761D6478BD642F, own));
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
                steps += other.steps;
                seconds += other.seconds;
                step_too_large = step_too_large || other.step_too_large;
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
        for (std::size_t i = 0; i < measurements_.mean.size() && replicas_ > 1; ++i) {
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
            const bool all_cells =
                model_.parameters->output.writes_cells(output, static_cast<double>(tissue.ledger().cells()));
            if (!all_cells && snapshots_ == AgentsOutput::Snapshots::some)
                context_.log.warn(
                    "to stay within about 1 GB, only some outputs have all cells. Set output.cells = \"all\" for each "
                    "to have them.");
            write_frame(tissue, measurements_.first.centroid, all_cells, output, folder);
        });
    }

    void require_assembled(const ResultsFolder& folder, const std::vector<double>& times) const override {
        require_written_cells(times, folder);
    }

    void conclude(Outcome& outcome, const History& history) override {
        measure();
        Timing own;
        for (const auto& tissue : tissues_) own += tissue->timing();
        measurements_.timing = all_sum(context_.ranks, own);
        measurements_.time = time();
        with_first([&](Tissue& tissue) {
            if (snapshots_ != AgentsOutput::Snapshots::none) add_last_cells(tissue, history, outcome);
            if (history.has_folder && model_.keeps_lineage()) write_lineage(tissue, history.folder);
            on_root(tissue.context().ranks, [&] {
                if (history.has_folder) remove_frames_from(history.series.rows.size(), *history.folder);
                add_results(model_, measurements_, history, outcome);
                add_figures(model_, measurements_, history, outcome);
            });
        });
    }

    void state(Archive& archive) override {
        const Contents contents = list_contents(archive, model_, columns_);
        if (contents.replicas == 1 && replicas_ > 1 && context_.ranks.size() > 1)
            throw InputError(
                "replicas can start from a single run only on one rank. Run without mpirun, or give that run replicas "
                "too.");
        if (archive.purpose() != Archive::Purpose::start_from) {
            archive.value("step", step_);
            list_columns(archive, contents);
        }
        auto tissue = tissues_.begin();
        for (int replica = 0; replica < replicas_; ++replica) {
            const ArchiveSlot slot(replica % contents.replicas, contents.replicas);
            const bool is_here = replicas_ == 1 || replica % context_.ranks.size() == context_.ranks.rank();
            if (archive.restoring()) {
                if (is_here) (*tissue++)->restore(archive, slot, contents);
            } else {
                is_here ? (*tissue++)->save(archive, slot) : Tissue::list_absent(model_, columns_, archive, slot);
            }
        }
    }

private:
    /// Follows the tissues' columns through changes, which only some runs have.
    void list_columns(Archive& archive, const Contents& contents) {
        const std::string name = "earlier columns";
        if (archive.restoring() ? archive.has_value(name) : !earlier_columns_.empty()) {
            Json list = Json::array();
            for (const auto& [until, names] : earlier_columns_) list.push_back({{"until", until}, {"names", names}});
            archive.note(name, list);
            earlier_columns_.clear();
            for (const Json& item : list)
                earlier_columns_.push_back({.until = item.at("until"), .names = item.at("names")});
        }
        columns_.keep(contents.columns);
        if (columns_.names() != contents.columns)
            earlier_columns_.push_back({.until = time(), .names = contents.columns});
    }

    void add_last_cells(Tissue& tissue, const History& history, Outcome& outcome) const {
        if (history.has_folder) {
            write_last_cells(tissue, history.series.column("time"), earlier_columns_, history.folder);
            outcome.written_tables["final_cells.csv"] = CellTable(tissue).header();
        } else {
            outcome.tables["final_cells.csv"] = last_cells_table(tissue);
        }
    }

    bool holds_first() const { return replicas_ == 1 || context_.ranks.is_root(); }

    /// For the one replica whose cells and fields are written.
    void with_first(const std::function<void(Tissue&)>& work) {
        replicas_ == 1 ? work(*tissues_[0]) : on_root(context_.ranks, [&] { work(*tissues_[0]); });
    }

    void with_each_tissue(const std::function<void(Tissue&, std::size_t)>& work) {
        if (replicas_ == 1) return work(*tissues_[0], 0);
        fail_together(context_.ranks, [&] {
            parallel_tasks(side_by_side_ ? context_.device : Device::cpu(), tissues_.size(), [&](std::size_t place) {
                const cuda::OwnStream stream(context_.device);
                work(*tissues_[place], place);
            });
        });
    }

    void measure() {
        std::vector<Observables> own(tissues_.size());
        with_each_tissue([&](Tissue& tissue, std::size_t place) { own[place] = measure_observables(tissue); });
        measurements_ = combine_replicas(std::move(own), replicas_, context_.ranks);
    }

    const CompiledModel& model_;
    int replicas_;
    AgentsOutput::Snapshots snapshots_;
    Context context_;
    Columns columns_;  // of every tissue, also where this rank has none
    std::vector<EarlierColumns> earlier_columns_;
    std::vector<std::unique_ptr<Tissue>> tissues_;  // this rank's
    bool side_by_side_ = false;
    std::int64_t step_ = 0;
    std::int64_t stride_ = 1;  // about a second's steps
    Measurements measurements_;
};

}  // namespace

std::unique_ptr<Simulation> make_simulation(const CompiledModel& model, StageList stages, const Context& context) {
    return std::make_unique<Agents>(model, stages, context);
}

}  // namespace vivace::agents
