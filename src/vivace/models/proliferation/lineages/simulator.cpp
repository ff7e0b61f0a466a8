#include "vivace/models/proliferation/lineages/simulator.hpp"

#include "vivace/device/for_each.hpp"
#include "vivace/models/proliferation/branching/streams.hpp"
#include "vivace/models/proliferation/branching/waiting_time.hpp"
#include "vivace/models/proliferation/lineages/depth_first.hpp"
#include "vivace/models/proliferation/lineages/in_batches.hpp"

namespace vivace::proliferation {
namespace {

/// Turns population models into the plain data that kernels read.
template <class Real> struct LineageCompiler {
    using Sampler = WaitingTimeSampler<Real>;
    double time;
    std::vector<Real> tables = std::vector<Real>(2);  // an absent sampler reads the first two

    template <class Quantile> Sampler tabulated(const Quantile& quantile_at) {
        constexpr double middle = Sampler::table_steps / 2.0;
        constexpr double slope = middle / Sampler::table_reach;
        const auto first = static_cast<std::int32_t>(tables.size());
        for (int i = 0; i <= Sampler::table_steps; ++i) tables.push_back(quantile_at(normal_cdf((i - middle) / slope)));
        return {.kind = Sampler::Kind::table, .offset = middle, .slope = slope, .table = first};
    }

    Sampler sampler(const Law& law) {
        if (law.sd == 0) return {.kind = Sampler::Kind::linear, .offset = Real(law.mean)};
        if (law.shape == Shape::gamma) return tabulated([&](double p) { return quantile(law, p); });
        if (law.shape == Shape::normal)
            return {.kind = Sampler::Kind::linear,
                    .offset = Real(law.mean),
                    .slope = Real(law.sd),
                    .cut = Real(normal_cdf(-law.mean / law.sd))};
        const Moments log = log_moments(law);
        return {.kind = Sampler::Kind::exponential, .offset = Real(log.mean), .slope = Real(log.sd)};
    }

    Sampler sampler_when_growing(const Law& cycle) {
        constexpr int steps = 4096;
        // Times past the end need no precision.
        const double step = std::min(support(cycle).high, 2 * time + cycle.mean) / steps;
        std::vector<double> cdf = first_division_when_growing(cycle, step, steps);
        cdf.insert(cdf.begin(), 0);
        return tabulated([&](double p) {
            const auto above = std::partition_point(cdf.begin() + 1, cdf.end(), [&](double q) { return q < p; });
            if (above == cdf.end()) return steps * step;
            return step * (static_cast<double>(above - cdf.begin()) - (*above - p) / (*above - above[-1]));
        });
    }

    std::vector<Lineage<Real>> lineages(const PopulationModel& model) {
        std::vector<Lineage<Real>> all;
        double shares = 0;
        for (const Population& population : model.populations) {
            Lineage<Real>& lineage = all.emplace_back();
            lineage.time = time;
            lineage.share_from = shares;
            lineage.share_to = all.size() < model.populations.size() ? shares += population.share : 1;
            lineage.death_rate = population.death_rate;
            lineage.newborn_survival = 1 - population.newborn_loss;
            if (population.lifetime) lineage.family_survival = survival(*population.lifetime, time);
            if (!population.cycle) continue;
            lineage.cycle = lineage.first = sampler(*population.cycle);
            if (population.stop) lineage.stop = sampler(*population.stop);
            if (population.first_division) {
                lineage.first = sampler(*population.first_division);
            } else if (model.start == Start::growing) {
                lineage.first = sampler_when_growing(*population.cycle);
            } else {
                lineage.waits_for_first = model.start != Start::uniform;
                lineage.waits_for_part = model.start != Start::birth;
            }
        }
        return all;
    }
};

/// The end of the rows that can share the counters of `first`. A histogram's channels keep their own. Single events
/// would need too many, and join their neighbors within 0.5% if their descendants fall in the same bins.
std::size_t end_of_group(const Dilution& dilution, const Label& label, std::size_t first) {
    const auto& rows = dilution.founders().rows();
    if (rows.size() <= 4096) return first + 1;
    const double level = rows[first].level;
    const int last = dilution.last_visible(level, label);
    const Bins& bins = dilution.cytometer().bins();
    const auto alike = [&](const Histogram::Row& row) {
        if (row.level > std::max(1.005 * level, 0.0) || dilution.last_visible(row.level, label) != last) return false;
        for (int g = 0; g <= last && dilution.is_sharp(label); ++g) {
            if (bins.bin_of(dilution.level(row.level, g, label)) != bins.bin_of(dilution.level(level, g, label)))
                return false;
        }
        return true;
    };
    return std::ranges::partition_point(std::span(rows).subspan(first + 1), alike) - std::span(rows).begin();
}

}  // namespace

LineageSimulator::LineageSimulator(const Dilution& dilution, const Label& label, std::uint64_t seed, Accuracy accuracy,
                                   Device device)
    : time_(dilution.time()),
      bins_(dilution.cytometer().bins().size() + 1),
      seed_(seed),
      accuracy_(accuracy),
      device_(device),
      last_generation_(dilution.last_visible(label)) {
    const Histogram& histogram = dilution.founders();
    std::vector<std::uint32_t> first_founder{0};
    std::vector<std::uint32_t> first_counter{0};
    std::vector<FoldCounts::Slots> slots;
    for (std::size_t first = 0, end = 0; first < histogram.rows().size(); first = end) {
        end = end_of_group(dilution, label, first);
        founders_ = static_cast<std::uint32_t>(std::llround(histogram.cells_before(end)));
        if (founders_ == first_founder.back()) continue;
        const double founder = histogram.rows()[(first + end) / 2].level;
        for (int g = 0, last = dilution.last_visible(founder, label); g <= last; ++g) {
            const double level = dilution.level(founder, g, label);
            places_.push_back({level, g, {}});
            if (dilution.is_sharp(label)) {
                slots.push_back({static_cast<std::uint32_t>(dilution.cytometer().bins().bin_of(level)),
                                 static_cast<std::uint32_t>(bins_ + g)});
                continue;
            }
            std::vector<double>& chances = places_.back().chances = dilution.chances(founder, g, label);
            chances.push_back(std::max(0.0, 1 - sum_of(chances)));
        }
        first_founder.push_back(founders_);
        first_counter.push_back(static_cast<std::uint32_t>(places_.size()));
    }
    first_founder_ = {device, first_founder};
    first_counter_ = {device, first_counter};
    slots_ = {device, slots};
}

template <class Real> void LineageSimulator::launch(std::span<const SimulationRequest> requests, Traversal traversal) {
    LineageCompiler<Real> compiler{time_};
    std::vector<Lineage<Real>> lineages;
    std::vector<Lineage<Real>> current;
    std::size_t most_founders = 1;
    for (const SimulationRequest& request : requests) {
        if (lineages.empty() || request.model != (&request - 1)->model) current = compiler.lineages(*request.model);
        for (Lineage<Real> lineage : current) {
            lineage.seed = seed_;
            lineage.replica = request.replica;
            lineage.first_founder = std::uint64_t{founders_} * request.part / request.parts;
            lineage.end_founder = std::uint64_t{founders_} * (request.part + 1) / request.parts;
            most_founders = std::max<std::size_t>(most_founders, lineage.end_founder - lineage.first_founder);
            lineages.push_back(lineage);
        }
    }
    const Buffer<Lineage<Real>> stored(device_, lineages);
    const Buffer<Real> tables(device_, compiler.tables);
    const FounderRows rows{.first_founder = first_founder_.view(),
                           .first_counter = first_counter_.view(),
                           .count = static_cast<std::uint32_t>(first_founder_.size() - 1)};

    // Long chunks even out the sizes of trees; short ones keep every thread busy.
    const bool depth_first = device_.is_gpu() || traversal == Traversal::depth_first;
    const std::size_t threads = device_.is_gpu() ? 1 << 19 : 16 * device_.threads();
    const auto chunk = static_cast<std::uint32_t>(
        std::clamp<std::size_t>(most_founders * lineages.size() / threads, 1, depth_first ? 256 : 16384));
    const auto chunks = static_cast<std::uint32_t>((most_founders + chunk - 1) / chunk);
    const LineageLaunch<Real> job{.lineages = stored.view(),
                                  .tables = tables.view(),
                                  .rows = rows,
                                  .counts = counts_.view(),
                                  .chunk = chunk,
                                  .chunks = chunks};
    const std::size_t count = chunks * lineages.size();
    if (depth_first) {
        int split = 0;
        while (count << (split + 1) <= threads && split + 4 < last_generation_) ++split;
        for_each(device_, count << split, GrowDepthFirst<Real>{.launch = job, .split = split});
        device_.synchronize();
    } else {
        parallel_for(device_, count, [&](std::size_t i) { grow_in_batches(job, i); });
    }
}

std::vector<std::uint64_t> LineageSimulator::sum_sharp(std::size_t requests) {
    const std::size_t lineages = requests * populations_;
    if (sums_.size() < lineages * sums_each()) sums_ = {device_, lineages * sums_each()};
    sums_.zero();
    for_each(device_, lineages * counters(),
             FoldCounts{.counts = counts_.view(),
                        .slots = slots_.view(),
                        .counters = static_cast<std::uint32_t>(counters()),
                        .sums_each = static_cast<std::uint32_t>(sums_each()),
                        .sums = sums_.view()});
    return sums_.download(0, lineages * sums_each());
}

std::vector<std::uint64_t> LineageSimulator::sum_blurred(std::span<const SimulationRequest> requests) const {
    const Counts counts = counts_.download(0, requests.size() * populations_ * counters());
    std::vector<std::uint64_t> sums(requests.size() * populations_ * sums_each());
    parallel_for(device_.host(), requests.size(), [&](std::size_t i) {
        RandomStream random(seed_, stream::measurement, requests[i].part, requests[i].replica);
        for (std::size_t lineage = i * populations_; lineage < (i + 1) * populations_; ++lineage) {
            std::uint64_t* const own = &sums[lineage * sums_each()];
            for (std::size_t c = 0; c < counters(); ++c) {
                const auto cells = static_cast<double>(counts[lineage * counters() + c]);
                if (cells == 0) continue;
                const std::vector<double> measured = draw_multinomial(cells, places_[c].chances, random);
                for (std::size_t bin = 0; bin < bins_; ++bin) own[bin] += static_cast<std::uint64_t>(measured[bin]);
                own[bins_ + places_[c].generation] += static_cast<std::uint64_t>(cells - measured.back());
            }
        }
    });
    return sums;
}

std::vector<Observables> LineageSimulator::grow(std::span<const SimulationRequest> requests, Traversal traversal) {
    populations_ = requests[0].model->populations.size();
    const std::size_t size = requests.size() * populations_ * counters();
    if (counts_.size() < size) counts_ = {device_, size};
    counts_.zero();
    accuracy_ == Accuracy::fast ? launch<float>(requests, traversal) : launch<double>(requests, traversal);

    const std::vector<std::uint64_t> sums = slots_.size() > 0 ? sum_sharp(requests.size()) : sum_blurred(requests);
    std::vector<Observables> all(requests.size());
    for (std::size_t lineage = 0; lineage < all.size() * populations_; ++lineage) {
        Observables& observables = all[lineage / populations_];
        const std::uint64_t* const own = &sums[lineage * sums_each()];
        const std::uint64_t* end = own + sums_each();
        while (end > own + bins_ + 1 && end[-1] == 0) --end;
        observables.by_bin.emplace_back(own, own + bins_);
        observables.by_generation.emplace_back(own + bins_, end);
    }
    return all;
}

LineageSimulator::Counts LineageSimulator::counts(std::size_t request) const {
    return counts_.download(request * populations_ * counters(), populations_ * counters());
}

std::vector<Histogram> LineageSimulator::levels(const Counts& counts, std::size_t populations) const {
    std::vector<Histogram> all;
    for (auto count = counts.begin(); all.size() < populations;) {
        std::vector<Histogram::Row> rows;
        rows.reserve(places_.size());
        for (const Place& place : places_) rows.push_back({place.level, static_cast<double>(*count++)});
        all.emplace_back(std::move(rows));
    }
    return all;
}

double check_simulation(const PopulationModel& model, const Dilution& dilution, Problems& problems) {
    const double founders = dilution.founders().cells();
    if (founders < 0.5 || founders > 4e9)
        problems.add("founders", "must be from 1 to 4e9 in a simulation; there are {:.3g}.", founders);
    for (const Population& population : model.populations) {
        if (population.stop && population.death_rate > 0)
            problems.add("", "gives \"{}\" a stop and a death_rate, which only the exact method combines.",
                         population.name);
    }
    return expected_divisions(model, dilution);
}

}  // namespace vivace::proliferation
