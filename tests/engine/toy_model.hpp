#pragma once

// A whole model in a hundred lines: one Simulation and one Task, each with its Case.

#include <nlohmann/json.hpp>

#include "engine/decay.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/case/model.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/engine/run/task.hpp"

namespace vivace::test {

class Levels final : public Simulation {
public:
    Levels(int count, double rate, const Context& context) : context_(context) {
        std::vector<double> rates;
        for (int id = context.ranks.rank(); id < count; id += context.ranks.size()) {
            ids_.push_back(id);
            rates.push_back(rate * id / count);
        }
        rate_ = {context.device, rates};
        level_ = {context.device, std::vector(ids_.size(), 1.0)};
    }
    double time() const override { return 0.125 * static_cast<double>(steps_); }
    std::int64_t steps() const override { return steps_; }
    void advance(double /*until*/) override {
        for_each(context_.device, level_.size(), Decay{rate_.view(), level_.view()});
        ++steps_;
        if (std::isnan(total())) throw NumericalError("the level overflowed.");
    }
    Row observe() override { return {{"total", total()}}; }
    std::vector<Field> fields(const std::vector<std::string>& /*names*/) override {
        const Field field{{"total", "mM"}, {float(total()), 1}, {{}, {2, 1, 1}}};
        return std::vector(context_.ranks.is_root() ? 1 : 0, field);
    }
    Geometry geometry() const override { return ImageGrid{{2, 1, 0}}; }
    void state(Archive& archive) override {
        if (archive.purpose() != Archive::Purpose::start_from) archive.value("steps", steps_);
        archive.table("levels", ids_);
        archive.array("level", level_);
    }
    void conclude(Outcome& outcome, const History& /*history*/) override { outcome.results["total"] = total(); }

private:
    double total() {
        return all_sum(context_.ranks, reduce(context_.device, level_.size(), TotalLevel{level_.view()})).value();
    }

    Context context_;
    std::vector<std::uint64_t> ids_;
    Buffer<double> rate_, level_;
    std::int64_t steps_ = 0;
};

struct LevelsCase final : Case {
    struct Time {
        double end = 2;
        void declare(Keys& keys) { keys.add("end", end, "").unit("s"); }
    } time;
    int count = 5000;
    double rate = 1;
    TimedOutput output{"s", {"total"}, {"total"}};

    void declare(Keys& keys) override {
        keys.add("time", time, "");
        keys.add("count", count, "");
        keys.add("rate", rate, "").changeable();
        keys.add("output", output, "");
        declare_start_from(keys);
        declare_changes(keys, output);
    }
    void check(Problems& /*problems*/) override { output.settle(time.end, 0.5); }
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return {{{"mM", {"total"}}}}; }
    Plan prepare(const Context& /*context*/, Problems& /*problems*/) override { return {}; }
    std::unique_ptr<Job> start(const Context& context) override {
        return time_loop(std::make_unique<Levels>(count, rate, context), time.end, output, context);
    }
};

/// Ten squares, and then an item that needs them all.
struct Squares final : Task {
    std::string item_name() const override { return "squares"; }
    std::size_t items() const override { return 11; }
    std::size_t ready(std::size_t done) const override { return done < 10 ? 10 : 11; }
    std::size_t batch_size(std::size_t /*first*/) const override { return 2; }
    Results run(std::size_t first, std::size_t end, const Results& done, const Context& /*context*/) override {
        Results results;
        std::size_t sum = 0;
        for (const Json& result : done) sum += result.get<std::size_t>();
        for (std::size_t item = first; item < end; ++item) results.emplace_back(item < 10 ? item * item : sum);
        return results;
    }
    void conclude(const Results& done, Outcome& outcome) override { outcome.results["sum"] = done.back(); }
};

struct SquaresCase final : Case {
    Output output;
    void declare(Keys& /*keys*/) override {}
    const Output& output_keys() const override { return output; }
    Plan prepare(const Context& /*context*/, Problems& /*problems*/) override { return {}; }
    std::unique_ptr<Job> start(const Context& context) override {
        return task_loop(std::make_unique<Squares>(), context);
    }
};

inline LoadedCase toy_case(const std::string& keys, const std::filesystem::path& file = "case.toml") {
    const Model model{"toy", "", {{"levels", "", make_case<LevelsCase>}, {"squares", "", make_case<SquaresCase>}}};
    return {model, Document("model = 'toy'\n" + keys, file)};
}

}  // namespace vivace::test
