#pragma once

// How a model's cells are set beside each sample, in results, figures and tables.

#include "vivace/core/log.hpp"
#include "vivace/engine/output/figures.hpp"
#include "vivace/models/proliferation/branching/observables.hpp"
#include "vivace/models/proliferation/experiment/sample.hpp"

namespace vivace {
struct Outcome;
}

namespace vivace::proliferation {

/// "1,120,070"
std::string format_count(double cells);

Json sample_results(const Sample& sample, const PopulationModel& model, const Observables& observables);

/// Scaled to the observed cells, if there are any. The band is that of `spread`, a histogram for each replica, or
/// else that of a cytometer's sampling.
Figure histogram_figure(const Sample& sample, const PopulationModel& model, const Observables& observables,
                        const Columns& spread = {});

Figure generation_figure(const Sample& sample, const PopulationModel& model, const Observables& observables);

/// histograms.csv and generations.csv, with the observables of each sample.
void write_tables(const std::vector<Sample>& samples, const PopulationModel& model,
                  const std::vector<Observables>& by_sample, Outcome& outcome);

/// Warns of what makes an exact prediction doubtful.
void warn_of_limits(const Sample& sample, const PopulationModel& model, Resolution resolution, Log& log);

}  // namespace vivace::proliferation
