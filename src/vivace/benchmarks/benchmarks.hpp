#pragma once

#include <algorithm>

#include "vivace/core/json.hpp"
#include "vivace/engine/context/context.hpp"

namespace vivace {

/// A workload on generated input. It returns its time, its memory, its share of the hardware's limit and its error
/// against reference accuracy.
struct Benchmark {
    std::string name;
    std::string summary;
    Json (*run)(const Context&);
};

using Benchmarks = std::vector<Benchmark>;

/// Each of these has its file in this folder.
Benchmarks job_benchmarks();
Benchmarks agents_benchmarks();
Benchmarks cardiac_benchmarks();
Benchmarks varp_benchmarks();
Benchmarks population_benchmarks();
Benchmarks proliferation_benchmarks();
Benchmarks receptors_benchmarks();
Benchmarks tumor_benchmarks();
Benchmarks scaling_benchmarks();

inline Benchmarks all_benchmarks() {
    Benchmarks all;
    for (const auto& list :
         {job_benchmarks, agents_benchmarks, cardiac_benchmarks, varp_benchmarks, population_benchmarks,
          proliferation_benchmarks, receptors_benchmarks, tumor_benchmarks, scaling_benchmarks})
        std::ranges::move(list(), back_inserter(all));
    return all;
}

}  // namespace vivace
