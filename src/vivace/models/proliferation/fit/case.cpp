#include "vivace/models/proliferation/fit/case.hpp"

#include "vivace/models/proliferation/fit/fit.hpp"

namespace vivace::proliferation {

Plan FitCase::prepare(const Context& context, Problems& problems) {
    return inputs.emplace(parameters, accuracy, context, problems).plan();
}

std::unique_ptr<Job> FitCase::start(const Context& context) {
    return task_loop(make_fit(*inputs, seed, accuracy, context), context);
}

}  // namespace vivace::proliferation
