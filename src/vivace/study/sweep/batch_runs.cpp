#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/sweep/swept_case.hpp"
#include "vivace/study/workers/batch.hpp"

namespace vivace {
namespace {

class BatchRuns final : public CaseRuns {
public:
    BatchRuns(SweptCase& swept, ResultsFolder& folder, const std::vector<Seat>& seats)
        : swept_(swept), folder_(folder), seats_(seats) {}

    std::size_t restore() override {
        std::set<std::size_t> outdated;
        for (; folder_.files().contains(file_name(files_)) && exists(folder_.path() / file_name(files_)); ++files_)
            restore(folder_.path() / file_name(files_), outdated);
        return std::ranges::count_if(outdated, [&](std::size_t run) { return swept_.results[run].stopped(); });
    }

    std::vector<Order> orders() override {
        constexpr std::size_t most_traced = 500;  // of more, the few that the report shows are quicker done again
        std::vector<std::size_t> runs;
        for (std::size_t run = 0; run < swept_.results.size(); ++run) {
            if (swept_.results[run].stopped()) runs.push_back(run);
        }
        return orders_for(runs, swept_.results.size() <= most_traced);
    }

    std::vector<Order> fetch_traces(const std::vector<std::size_t>& runs) override {
        std::vector<std::size_t> lacking = runs;
        std::erase_if(lacking, [&](std::size_t run) { return !swept_.results[run].trace.rows.empty(); });
        return orders_for(lacking, true);
    }

private:
    std::string file_name(std::size_t number) const {
        return fmt::format("batches/{}{}{:06}.cbor", swept_.name, swept_.name.empty() ? "" : "-", number);
    }

    /// The runs of a file that a failure of power has damaged are done again.
    void restore(const std::filesystem::path& file, std::set<std::size_t>& outdated) {
        const std::string bytes = read_file(file);
        const Json stored = parse_cbor({bytes.begin(), bytes.end()});
        if (!stored.is_object() || !stored.value("runs", Json()).is_array()) return;
        if (const Json format = stored.value("format", Json()); format != 1) {
            throw InputError("{} has format {}, from a later release of Vivace; this one reads up to 1.", file.string(),
                             format.dump());
        }
        std::vector<VariantResult> results;
        try {
            results = unpack_results(stored);
        } catch (const InputError&) {
            return;
        }
        for (std::size_t i = 0; i < std::min(results.size(), stored["runs"].size()); ++i) {
            const Json& number = stored["runs"][i];
            if (!results[i].finished() || !number.is_number_unsigned() || number >= swept_.results.size()) continue;
            const auto run = number.get<std::size_t>();
            if (stored.value("revision", Json()) == swept_.variants[run].revision) {
                swept_.results[run] = std::move(results[i]);
            } else {
                outdated.insert(run);
            }
        }
    }

    /// Batches that keep every worker busy, and are no larger than the task wants.
    std::size_t batch_size(std::size_t runs) const {
        constexpr std::size_t most_seats = 256;  // Ray offers far more than it has
        const Batchable::Sizes& sizes = swept_.batch_sizes.value();
        const std::size_t most = seats_[0].device.starts_with("cuda") ? sizes.on_gpu : sizes.on_core;
        const auto over = [](std::size_t a, std::size_t b) { return (a + b - 1) / b; };
        const std::size_t workers = std::min(seats_.size(), most_seats);
        return over(over(runs, workers * over(runs, workers * most)), sizes.lanes) * sizes.lanes;
    }

    std::vector<Order> orders_for(std::span<const std::size_t> runs, bool with_traces) {
        if (runs.empty()) return {};
        const auto source = std::make_shared<const std::string>(swept_.snapshot->text());
        const bool gains_from_gpu = runs.size() >= swept_.batch_sizes.value().worth_a_gpu;
        const std::size_t size = batch_size(runs.size());
        std::vector<Order> list;
        for (std::size_t first = 0; first < runs.size(); first += size) {
            const std::span<const std::size_t> own = runs.subspan(first, std::min(size, runs.size() - first));
            Json values = Json::array();
            for (const std::size_t run : own) {
                Json& row = values.emplace_back(Json::array());
                for (const Design::Factor* factor : swept_.factors) row.push_back(factor->values[run]);
            }
            list.push_back({.request = {.source = source,
                                        .settings = swept_.typed,
                                        .gains_from_gpu = gains_from_gpu,
                                        .batch = batch_order(swept_.keys, std::move(values), with_traces)},
                            .runs = own.size(),
                            .take = std::bind_front(&BatchRuns::take, this, std::vector(own.begin(), own.end()))});
        }
        return list;
    }

    void take(const std::vector<std::size_t>& runs, RunStatus status) {
        if (!status.finished()) {
            for (const std::size_t run : runs) {
                if (!swept_.results[run].finished()) swept_.results[run] = failure_of(status);
            }
            return;
        }
        Json& stored = status.summary;
        std::vector<VariantResult> results = unpack_results(stored);
        for (std::size_t i = 0; i < runs.size(); ++i) swept_.results[runs[i]] = std::move(results.at(i));
        stored.update({{"format", 1}, {"revision", swept_.variants[runs[0]].revision}, {"runs", runs}});
        std::string bytes;
        Json::to_cbor(stored, bytes);
        folder_.write(file_name(files_++), bytes);
    }

    SweptCase& swept_;
    ResultsFolder& folder_;
    std::vector<Seat> seats_;
    std::size_t files_ = 0;
};

}  // namespace

std::unique_ptr<CaseRuns> runs_in_batches(SweptCase& swept, ResultsFolder& folder, const std::vector<Seat>& seats) {
    return std::make_unique<BatchRuns>(swept, folder, seats);
}

}  // namespace vivace
