#pragma once

#include <unordered_map>

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/monodomain/sample_kernel.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// The voltage of a few unknowns at every step, kept on the device until a pause.
template <class Real> class Sampling {
public:
    Sampling(const Diffusion<Real>& diffusion, std::span<const std::int32_t> sampled, std::size_t most_steps,
             const Communicator& ranks)
        : ranks_(ranks) {
        std::vector<std::int32_t> rows;
        std::vector<std::size_t> own;
        std::unordered_multimap<std::int32_t, std::size_t> wanted;
        for (std::size_t s = 0; s < sampled.size(); ++s) wanted.emplace(sampled[s], s);
        for (std::size_t row = 0; row < diffusion.rows().size() && !wanted.empty(); ++row) {
            while (const auto found = wanted.extract(diffusion.rows().unknowns[row])) {
                rows.push_back(static_cast<std::int32_t>(row));
                own.push_back(found.mapped());
            }
        }
        rows_ = {diffusion.device(), rows};
        samples_ = {diffusion.device(), rows.size() * most_steps};
        order_ = all_join(ranks, own);
    }

    void clear() { taken_ = 0; }

    void take(Sample<Real> kernel) {
        kernel.rows = rows_.view();
        kernel.samples = samples_.view() + taken_++ * rows_.size();
        for_each(rows_.device(), rows_.size(), kernel);
    }

    /// Of each unknown, on every rank.
    std::vector<std::vector<double>> collect() const {
        const std::size_t count = rows_.size();
        const std::vector<Real> by_time = samples_.download(0, count * taken_);
        std::vector<double> by_row(by_time.size());
        for (std::size_t i = 0; i < by_time.size(); ++i) by_row[i % count * taken_ + i / count] = by_time[i];
        by_row = all_join(ranks_, by_row);
        std::vector<std::vector<double>> samples(order_.size());
        for (std::size_t s = 0; s < samples.size(); ++s)
            samples[order_[s]].assign(&by_row[s * taken_], &by_row[s * taken_] + taken_);
        return samples;
    }

private:
    const Communicator& ranks_;
    Buffer<std::int32_t> rows_;
    Buffer<Real> samples_;
    std::vector<std::size_t> order_;
    std::size_t taken_ = 0;
};

}  // namespace vivace::cardiac
