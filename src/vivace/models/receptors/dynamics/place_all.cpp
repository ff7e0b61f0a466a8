#include "vivace/models/receptors/dynamics/place_all.hpp"

#include "vivace/device/for_each.hpp"

namespace vivace::receptors {

void place_all(Ensemble& ensemble, const System& system, const std::vector<Placed>& given,
               const Ensemble::Options& options, Device device) {
    const int batch = device.threads() * (1 + 20000 / system.particles());
    for (int first = 0; first < options.replicas; first += batch) {
        std::vector<std::vector<Pose>> poses(std::min(batch, options.replicas - first));
        std::vector<std::exception_ptr> errors(poses.size());
        parallel_for(device, poses.size(), [&](std::size_t i) {
            try {
                poses[i] =
                    starting_poses(system, given, options.seed, options.first_replica + first + static_cast<int>(i));
            } catch (...) {
                errors[i] = std::current_exception();
            }
        });
        for (int i = 0; i < std::ssize(poses); ++i) {
            if (errors[i]) std::rethrow_exception(errors[i]);
            ensemble.place(first + i, poses[i]);
        }
    }
}

}  // namespace vivace::receptors
