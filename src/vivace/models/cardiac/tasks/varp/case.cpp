#include "vivace/models/cardiac/tasks/varp/case.hpp"

#include "vivace/models/cardiac/tasks/varp/study.hpp"

namespace vivace::cardiac {

Plan VarpCase::prepare(const Context& context, Problems& problems) {
    Plan plan;
    setup_.emplace(set_up_study(keys_, context, plan, problems));
    return plan;
}

std::unique_ptr<Job> VarpCase::start(const Context& context) { return std::make_unique<PacingStudy>(setup(), context); }

}  // namespace vivace::cardiac
