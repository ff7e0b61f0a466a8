#include "vivace/models/receptors/output/count_history.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vivace/engine/state/archive.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace::receptors {
namespace {

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::format("{:.10g}", value); }

}  // namespace

std::string csv_row(double where, const std::string& quantity, const ReplicaMean& estimate) {
    return fmt::format("{},{},{},{},{},{},{}\n", csv_number(where), csv_field(quantity), csv_number(estimate.mean),
                       csv_number(estimate.sd), estimate.count, csv_number(estimate.mean - estimate.margin),
                       csv_number(estimate.mean + estimate.margin));
}

CountHistory::CountHistory(const System& system, CountLayout layout, int replicas)
    : layout_(layout), replicas_(replicas) {
    columns_ = {{"", "bonds", CountLayout::bonds},
                {"", "free", CountLayout::free},
                {"", "clusters", CountLayout::clusters},
                {"", "largest", CountLayout::largest},
                {"", "bond_length", CountLayout::bond_length}};
    for (int r = 0; r < layout.rules; ++r) columns_.push_back({"rules", system.rules[r].name, layout.rule(r)});
    for (int m = 0; m < layout.motifs; ++m) columns_.push_back({"motifs", system.motifs[m].name, layout.motif(m)});
    for (int m = 0; m < layout.motifs; ++m)
        columns_.push_back({"clusters_with", system.motifs[m].name, layout.holding(m)});
    const auto name_of = [&](int size) { return size > layout.sizes ? "larger" : std::to_string(size); };
    for (int n = 1; n <= layout.sizes + 1; ++n) columns_.push_back({"cluster_sizes", name_of(n), layout.size(n)});
    for (int n = 1; n <= layout.sizes + 1; ++n) columns_.push_back({"cluster_chains", name_of(n), layout.chains(n)});
}

void CountHistory::add(double time, std::span<const std::int64_t> counts) {
    times_.push_back(time);
    counts_.insert(counts_.end(), counts.begin(), counts.end());
}

CountHistory CountHistory::at_times(const std::vector<double>& times) const {
    CountHistory kept = *this;
    kept.times_.clear();
    kept.counts_.clear();
    const std::size_t width = std::size_t{1} * replicas_ * layout_.width();
    for (const double time : times) {
        const auto row = std::ranges::lower_bound(times_, time);
        if (row != times_.end()) kept.add(*row, std::span(counts_).subspan((row - times_.begin()) * width, width));
    }
    return kept;
}

double CountHistory::value(int place, int replica, std::size_t first, std::size_t end) const {
    const auto sum = [&](int column) {
        double total = 0;
        for (std::size_t time = first; time < end; ++time)
            total += static_cast<double>(counts_[(time * replicas_ + replica) * layout_.width() + column]);
        return total;
    };
    const double samples = place == CountLayout::bond_length ? sum(CountLayout::bonds) * CountLayout::per_nm
                                                             : static_cast<double>(end - first);
    return samples > 0 ? sum(place) / samples : NAN;
}

ReplicaMean CountHistory::estimate(int place, std::size_t first, std::size_t end) const {
    std::vector<double> values(replicas_);
    for (int replica = 0; replica < replicas_; ++replica) values[replica] = value(place, replica, first, end);
    return replica_mean(std::move(values));
}

ReplicaMean CountHistory::estimate_from_size(int size, std::size_t time) const {
    std::vector<double> values(replicas_);
    for (int replica = 0; replica < replicas_; ++replica) {
        for (int n = size; n <= layout_.sizes + 1; ++n)
            values[replica] += value(layout_.size(n), replica, time, time + 1);
    }
    return replica_mean(std::move(values));
}

void CountHistory::write_ensemble(std::ostream& csv) const {
    csv << "time,quantity,mean,sd,n,low,high\n";
    for (std::size_t time = 0; time < times_.size(); ++time) {
        for (const Column& column : columns_)
            csv << csv_row(times_[time], column.dotted(), estimate(column.place, time));
    }
}

void CountHistory::write_replicas(std::ostream& csv) const {
    csv << "time,replica";
    for (const Column& column : columns_) csv << ',' << csv_field(column.dotted());
    for (std::size_t time = 0; time < times_.size(); ++time) {
        for (int replica = 0; replica < replicas_; ++replica) {
            csv << '\n' << csv_number(times_[time]) << ',' << replica;
            for (const Column& column : columns_)
                csv << ',' << csv_number(value(column.place, replica, time, time + 1));
        }
    }
    csv << '\n';
}

void CountHistory::state(Archive& archive) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(counts_.data());
    Json saved{{"times", times_}, {"counts", Json::binary({bytes, bytes + counts_.size() * sizeof counts_[0]})}};
    archive.note("record", saved);
    if (!archive.restoring()) return;
    saved.at("times").get_to(times_);
    const auto& stored = saved.at("counts").get_binary();
    counts_.resize(stored.size() / sizeof counts_[0]);
    std::ranges::copy(stored, reinterpret_cast<std::uint8_t*>(counts_.data()));
}

}  // namespace vivace::receptors
