#include "vivace/models/proliferation/forward/case.hpp"

#include "vivace/models/proliferation/forward/prediction.hpp"
#include "vivace/models/proliferation/forward/replicas.hpp"

namespace vivace::proliferation {

Plan PredictCase::prepare(const Context& context, Problems& problems) {
    return inputs.emplace(parameters, accuracy, context, problems).plan();
}

std::unique_ptr<Job> PredictCase::start(const Context& context) {
    return task_loop(make_prediction(*inputs, context.log), context);
}

void SimulateCase::declare(Keys& keys) {
    replica_keys.declare(keys);
    parameters.declare(keys);
}

Plan SimulateCase::prepare(const Context& context, Problems& problems) {
    Plan plan = inputs.emplace(parameters, accuracy, context, problems).plan();
    work_ = replica_work(replica_keys, *inputs, problems);
    plan.sizes.emplace_back("divisions",
                            fmt::format("about {:.3g} in each of {} replicas", work_.divisions, work_.replicas));
    // The results are held as a tree of values, and once more while a checkpoint is written.
    const auto numbers =
        static_cast<double>(inputs->samples().size() * parameters.populations.size() * (parameters.bins.count + 30));
    plan.memory.host += most_counter_bytes + 48 * numbers * work_.replicas * work_.parts;
    plan.memory.device = most_counter_bytes;
    plan.files.emplace_back("replicas.csv");
    return plan;
}

std::unique_ptr<Job> SimulateCase::start(const Context& context) {
    return task_loop(make_replicas(*inputs, work_, seed, accuracy, context), context);
}

}  // namespace vivace::proliferation
