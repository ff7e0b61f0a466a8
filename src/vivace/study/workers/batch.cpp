#include "vivace/study/workers/batch.hpp"

#include <bit>

#include "vivace/core/memory_error.hpp"
#include "vivace/engine/output/summary.hpp"
#include "vivace/engine/run.hpp"
#include "vivace/study/workers/variant_reader.hpp"

namespace vivace {
namespace {

/// Sorts an order's runs into a batch for each task, and does at once those that have to run alone.
class BatchWork {
public:
    BatchWork(const CaseSnapshot& snapshot, const RunRequest& request, const OpenContext& open)
        : order_(request.batch),
          reader_(snapshot, request.settings, order_.at("keys"), [this, &open](LoadedCase& loaded) {
              if (!context_) context_.emplace(open(loaded, log_));
              return log_.warnings_of([&] { loaded.prepare(*context_); });
          }) {}

    /// None if it was stopped.
    std::vector<VariantResult> run() {
        for (const Json& values : order_.at("values")) {
            if (context_ && context_->stop.is_requested()) return {};
            take(values);
        }
        for (auto& [task, group] : groups_) {
            std::vector<VariantResult> found = group.batch->run(context_.value(), order_.at("with_traces"));
            if (found.empty()) return {};
            for (std::size_t i = 0; i < found.size(); ++i) {
                VariantResult& result = results_[group.members[i]];
                std::ranges::move(result.warnings, back_inserter(found[i].warnings));
                result = std::move(found[i]);
            }
        }
        if (std::ranges::any_of(results_, &VariantResult::stopped)) return {};
        return std::move(results_);
    }

private:
    struct Group {
        std::unique_ptr<RunBatch> batch;
        std::vector<std::size_t> members;
    };

    void take(const Json& values) {
        VariantResult& result = results_.emplace_back();
        try {
            auto& [loaded, warnings] = reader_.read(values);
            if (const Batchable* task = batchable(loaded.parameters())) {
                Group& group = groups_[loaded.full_task()];
                if (!group.batch) group.batch = task->make_batch();
                group.batch->add(loaded.parameters());
                group.members.push_back(results_.size() - 1);
                result.warnings = warnings;
                return;
            }
            Log own;
            const Context& shared = context_.value();
            const RunResult alone = vivace::run(
                loaded, {shared.device, shared.ranks, own, 1, 0, shared.stop, shared.inputs, shared.reserve});
            if (alone.finished) result = result_in(alone.summary);
        } catch (const MemoryError&) {
            throw;  // and the pool tries the batch again
        } catch (const Error& error) {
            if (error.status() == Exit::other) throw;
            result = {.exit = error.status(), .message = error.what()};
        }
    }

    const Json& order_;
    Log log_;
    std::optional<Context> context_;
    VariantReader reader_;
    std::map<std::string, Group> groups_;
    std::vector<VariantResult> results_;
};

}  // namespace

Json batch_order(const std::vector<std::string>& keys, Json values, bool with_traces) {
    return {{"keys", keys}, {"values", std::move(values)}, {"with_traces", with_traces}};
}

RunResult run_batch(const CaseSnapshot& snapshot, const RunRequest& request, const OpenContext& open) {
    const std::vector<VariantResult> results = BatchWork(snapshot, request, open).run();
    RunResult whole;
    whole.finished = !results.empty();
    whole.summary = pack_results(results);
    return whole;
}

Json pack_results(std::span<const VariantResult> results) {
    static_assert(std::endian::native == std::endian::little);
    Json layouts = Json::array();
    Json runs = Json::array();
    std::vector<std::uint8_t> numbers;
    std::map<const FlatResults::Names*, std::size_t> known;
    for (const VariantResult& result : results) {
        if (!result.finished()) {
            runs.push_back({{"exit", static_cast<int>(result.exit)}, {"error", result.message}});
            continue;
        }
        const auto& [names, values] = result.results;
        const auto [layout, is_new] = known.try_emplace(names.get(), known.size());
        if (is_new) {
            Json& list = layouts.emplace_back(Json::array());
            for (const auto& [text, is_whole] : *names) list.push_back(Json::array({text, is_whole}));
        }
        Json& run = runs.emplace_back(Json{{"layout", layout->second}});
        if (!result.warnings.empty()) run["warnings"] = result.warnings;
        if (!result.trace.rows.empty()) run["trace"] = {{"columns", result.trace.columns}, {"rows", result.trace.rows}};
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
        numbers.insert(numbers.end(), bytes, bytes + values.size() * sizeof(double));
    }
    return {
        {"layouts", std::move(layouts)}, {"results", std::move(runs)}, {"numbers", Json::binary(std::move(numbers))}};
}

std::vector<VariantResult> unpack_results(const Json& packed) try {
    std::vector<std::shared_ptr<const FlatResults::Names>> layouts;
    for (const Json& list : packed.at("layouts")) {
        FlatResults::Names names;
        for (const Json& name : list) names.push_back({name.at(0), name.at(1)});
        layouts.push_back(std::make_shared<FlatResults::Names>(std::move(names)));
    }
    std::span<const std::uint8_t> numbers = packed.at("numbers").get_binary();
    std::vector<VariantResult> results;
    for (const Json& run : packed.at("results")) {
        VariantResult& result = results.emplace_back();
        result.exit = static_cast<Exit>(run.value("exit", 0));
        result.message = run.value("error", "");
        if (!result.finished()) continue;
        auto& [names, values] = result.results;
        names = layouts.at(run.at("layout"));
        values.resize(names->size());
        const std::span<std::byte> bytes = std::as_writable_bytes(std::span(values));
        if (bytes.size() > numbers.size()) throw std::out_of_range("numbers are missing");
        std::ranges::copy(std::as_bytes(numbers.first(bytes.size())), bytes.begin());
        numbers = numbers.subspan(bytes.size());
        if (run.contains("warnings")) run["warnings"].get_to(result.warnings);
        if (!run.contains("trace")) continue;
        Series& trace = result.trace = {run["trace"].at("columns"), run["trace"].at("rows")};
        for (std::vector<double>& row : trace.rows) row.resize(trace.columns.size());
    }
    return results;
} catch (const Json::exception& error) {
    throw InputError("{}", error.what());
} catch (const std::out_of_range& error) {
    throw InputError("{}", error.what());
}

VariantResult result_in(const Json& summary) {
    VariantResult result{.exit = Exit::finished, .warnings = summary.at("warnings")};
    FlatResults::Names names;
    const Json numbers = numbers_of(summary.at("results"));
    for (const auto& [name, value] : numbers.items()) {
        names.push_back({name, value.is_number_integer()});
        result.results.values.push_back(value);
    }
    result.results.names = std::make_shared<FlatResults::Names>(std::move(names));
    return result;
}

}  // namespace vivace
