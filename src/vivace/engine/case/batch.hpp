#pragma once

// A task whose runs are small can take many of them at once, such as one on each SIMD lane or GPU thread. Its Case also
// derives from Batchable, and a sweep then hands its variants to the workers in batches.

#include "vivace/core/error.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {

/// A run's results, flat: as numbers_of() has them, but with NaN for those that are missing.
struct FlatResults {
    struct Name {
        std::string text;
        bool is_whole = false;
    };
    using Names = std::vector<Name>;

    std::shared_ptr<const Names> names;  ///< which runs that are alike share
    std::vector<double> values;
};

/// What one run has given.
struct VariantResult {
    Exit exit = Exit::stopped;  ///< also of one that has not begun
    std::string message = {};   ///< of a failure
    FlatResults results = {};
    std::vector<std::string> warnings = {};
    Series trace = {};  ///< for a figure: time first, and the axes' labels as its columns

    bool finished() const { return exit == Exit::finished; }
    bool stopped() const { return exit == Exit::stopped; }
};

/// Variants of one task. Each must get the very results that it would get alone.
class RunBatch {
public:
    virtual ~RunBatch() = default;

    /// Takes what it needs of a prepared case, which may be altered afterwards.
    virtual void add(const Case& variant) = 0;

    /// A result for each variant, in their order; or none if the context's token has stopped it.
    virtual std::vector<VariantResult> run(const Context& context, bool with_traces) = 0;
};

class Batchable {
public:
    /// Numbers of runs.
    struct Sizes {
        std::size_t lanes;        ///< that cost a core no more than one does
        std::size_t on_core;      ///< that take it a few seconds
        std::size_t on_gpu;       ///< that fill one
        std::size_t worth_a_gpu;  ///< in all, for `--device auto` to take one
    };

    virtual ~Batchable() = default;

    /// Nothing if this case has to run alone.
    virtual std::optional<Sizes> batch_sizes() const = 0;
    virtual std::unique_ptr<RunBatch> make_batch() const = 0;

    /// Whether the number at this key may be given this value, which is within the key's bounds, with neither check()
    /// nor prepare() after it. Variants that differ only so are read once.
    virtual bool can_set_in_place(std::string_view key, double value) const = 0;

    /// The time from which the series shows what the results describe.
    virtual double trace_start() const = 0;
};

/// Null unless this case can run in a batch.
inline const Batchable* batchable(const Case& parameters) {
    const auto* found = dynamic_cast<const Batchable*>(&parameters);
    return found != nullptr && found->batch_sizes() ? found : nullptr;
}

}  // namespace vivace
