#include "vivace/models/proliferation/forward/parameters.hpp"

namespace vivace::proliferation {

void ForwardParameters::declare(Keys& keys) {
    ExperimentKeys::declare(keys);
    keys.add("label", label, "How the label is diluted.");
    keys.add("population", populations, "The kinds of cell. Their shares sum to 1.").required();
}

void ForwardParameters::check(Problems& problems) const {
    ExperimentKeys::check(problems);
    check_populations(populations, "population", problems);
    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        if (sample_keys[i].scale && !sample_keys[i].scale->value)
            problems.add(fmt::format("sample[{}].scale", i), "must be one number; only a fit takes bounds.");
    }
}

void ReplicaKeys::declare(Keys& keys) {
    keys.add("replicas", replicas, "Independent runs.").at_least(1);
    keys.add("max_divisions", max_divisions, "A job that expects more, in all replicas, is refused.").above(0);
}

}  // namespace vivace::proliferation
