#pragma once

#include "support.hpp"
#include "vivace/models/proliferation/branching/observables.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"

namespace vivace::proliferation {

/// The parameters that ProCell's authors published for leukemia cells in bone marrow.
inline PopulationModel published_marrow(Start start = Start::procell) {
    return {{{"quiescent", 0.06},
             {"slow", 0.47, Law{Shape::normal, 63.7, 28.9}},
             {"fast", 0.47, Law{Shape::normal, 41.1, 14.3}}},
            {},
            start};
}

inline Histogram leukemia(const std::string& name) {
    return read_histogram(test::shared_folder() / "data/proliferation/aml" / ("AML9_Exp3_" + name + "_GFPpos.txt"));
}

inline Dilution chased(Histogram founders, double time, double threshold = 11) {
    return {std::move(founders), std::make_shared<Cytometer>(Bins(100, 10, 1e4), threshold), time};
}

}  // namespace vivace::proliferation
