#include "vivace/study/sweep/variants.hpp"

#include <numeric>

#include "vivace/core/memory_error.hpp"
#include "vivace/study/sweep/traces.hpp"

namespace vivace {
namespace {

class VariantSurvey {
public:
    VariantSurvey(SweptCase& swept, const VariantOptions& options, Json& identity,
                  std::vector<std::filesystem::path>& inputs)
        : swept_(swept), options_(options), identity_(identity), inputs_(inputs) {}

    void read_all() {
        swept_.typed = parse_settings(options_.typed);
        swept_.batch_sizes = batch_sizes();
        swept_.results.resize(options_.runs);

        std::set<std::string> seen;  // the listed settings of the variants that were read
        for (std::size_t run = 0; run < options_.runs; ++run) {
            // The settings count as text among what must be the same for a resume.
            std::vector<std::string> texts = options_.typed;
            std::vector<std::string> fresh;
            for (std::size_t k = 0; k < swept_.keys.size(); ++k) {
                const Json& value = swept_.factors[k]->values[run];
                texts.push_back(Setting{swept_.keys[k], value, ""}.text());
                if (!swept_.factors[k]->sampled && !value.is_number() && !seen.contains(texts.back()))
                    fresh.push_back(texts.back());
            }
            identity_.push_back(std::move(texts));
            swept_.variants.push_back(run > 0 ? swept_.variants.back() : SweptCase::Variant{});
            if (swept_.batch_sizes && one_fits_ && fresh.empty()) continue;
            try {
                read(run);
                seen.insert(fresh.begin(), fresh.end());
            } catch (const InputError& error) {
                swept_.results[run] = {.exit = Exit::bad_input, .message = error.what()};
                if (++refused_ == options_.runs) throw InputError("{}", swept_.results[0].message);
            }
        }
        if (!one_fits_) throw MemoryError("{}", shortage_);
    }

private:
    /// The sizes of its batches, if its runs go in any. Throws InputError if a wide sample of many is refused
    /// whole.
    std::optional<Batchable::Sizes> batch_sizes() const {
        constexpr std::size_t most_tries = 1000;
        constexpr std::size_t most_unbatched = 32;
        if (options_.runs <= most_unbatched) return {};
        std::vector<std::size_t> runs(options_.runs);
        std::iota(runs.begin(), runs.end(), 0);
        std::string refusal;
        for (const std::size_t run : sample_of(std::move(runs), most_tries)) {
            try {
                const LoadedCase loaded = swept_.snapshot->load(swept_.settings_of(run, options_.study));
                const Batchable* task = batchable(loaded.parameters());
                return task != nullptr && options_.may_batch ? task->batch_sizes() : std::nullopt;
            } catch (const InputError& error) {
                if (refusal.empty()) refusal = error.what();
            }
        }
        throw InputError("{}", refusal);
    }

    void read(std::size_t run) {
        LoadedCase loaded = swept_.snapshot->load(swept_.settings_of(run, options_.study));
        const auto* task = dynamic_cast<const Batchable*>(&loaded.parameters());
        swept_.variants[run] = {.revision = loaded.revision(),
                                .gains_from_gpu = loaded.parameters().gains_from_gpu(),
                                .trace_start = task != nullptr ? task->trace_start() : 0};
        const auto is_new = [&](const std::filesystem::path& input) { return std::ranges::count(inputs_, input) == 0; };
        const bool is_first = run == refused_;
        const Json identity = is_first || std::ranges::any_of(loaded.inputs(), is_new) ? identity_of(loaded) : Json();
        try {
            // Some names are known only once the files are read.
            if (swept_.snapshot->add_variant(loaded) || !one_fits_) {
                swept_.snapshot->check(loaded);
                swept_.units = loaded.parameters().units();
            }
            one_fits_ = true;
        } catch (const MemoryError& error) {
            shortage_ = error.what();  // which may be over when the run's turn comes
        } catch (const InputError&) {
            if (is_first) throw;  // a later one fails in its own run
        }
        if (!identity.is_null()) identity_.push_back(identity);
        for (const std::filesystem::path& input : loaded.inputs()) {
            if (is_new(input)) inputs_.push_back(input);
        }
    }

    SweptCase& swept_;
    const VariantOptions& options_;
    Json& identity_;
    std::vector<std::filesystem::path>& inputs_;
    std::size_t refused_ = 0;
    bool one_fits_ = false;
    std::string shortage_;
};

}  // namespace

void read_variants(SweptCase& swept, const VariantOptions& options, Json& identity,
                   std::vector<std::filesystem::path>& inputs) {
    VariantSurvey(swept, options, identity, inputs).read_all();
}

}  // namespace vivace
