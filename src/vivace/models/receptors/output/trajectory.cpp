#include "vivace/models/receptors/output/trajectory.hpp"

#include <nlohmann/json.hpp>
#include <ostream>

#include "vivace/core/error.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/io/particles/gsd.hpp"
#include "vivace/io/particles/xyz.hpp"
#include "vivace/models/receptors/output/configuration.hpp"

namespace vivace::receptors {
namespace {

std::string poses_file(std::size_t frame) { return fmt::format("frames/poses-{:06}.h5", frame); }

/// GSD's schema wants every particle strictly inside the box, and that after rounding to single precision.
DiscFrame off_the_edges(DiscFrame frame) {
    const auto inward = [](double x, double side) { return std::clamp(x, 0x1p-23 * side, (1 - 0x1p-23) * side); };
    for (DiscFrame::Disc& disc : frame.discs) {
        disc.x = inward(disc.x, frame.size[0]);
        disc.y = inward(disc.y, frame.size[1]);
    }
    return frame;
}

}  // namespace

bool Trajectory::is_due(double time) const {
    if (options_.formats.empty()) return false;
    return steps_.empty() || reached(time, time_of(steps_.size() - 1) + options_.every) || reached(time, options_.end);
}

void Trajectory::write(double time, const std::vector<Pose>& poses, ResultsFolder& folder) const {
    std::vector<double> numbers;
    for (const Pose& pose : poses) numbers.insert(numbers.end(), {pose.x, pose.y, pose.angle});
    folder.publish(poses_file(steps_.size()), [&](const std::filesystem::path& path) {
        hdf5::File::create(path, [&](hdf5::File& file) {
            file.write("time", std::vector{time});
            file.write("poses", numbers.data(), {numbers.size() / 3, 3});
        });
    });
}

DiscFrame Trajectory::read(const ResultsFolder& folder, std::size_t number) const {
    const auto numbers = hdf5::File(folder.path() / poses_file(number)).read<double>("poses");
    if (std::ssize(numbers) != std::int64_t{3} * system_.particles())
        throw SystemError("{} is not a frame of this run.", (folder.path() / poses_file(number)).string());
    std::vector<Pose> poses;
    for (std::size_t i = 0; i < numbers.size(); i += 3) poses.push_back({{numbers[i], numbers[i + 1]}, numbers[i + 2]});
    DiscFrame frame = Configuration(system_, std::move(poses)).frame(system_);
    frame.step = steps_[number];
    frame.time = time_of(number);
    return frame;
}

void Trajectory::assemble(ResultsFolder& folder) const {
    // A killed run may have written frames after its last checkpoint.
    std::size_t end = steps_.size();
    while (std::filesystem::exists(folder.path() / poses_file(end))) ++end;
    while (end > steps_.size()) folder.remove(poses_file(--end));
    const auto wanted = [&](const std::string& format) {
        return !steps_.empty() && std::ranges::count(options_.formats, format) > 0;
    };
    if (wanted("gsd")) {
        folder.publish("trajectory.gsd", [&](const std::filesystem::path& file) {
            write_gsd(file, steps_.size(), [&](std::size_t frame) { return off_the_edges(read(folder, frame)); });
        });
    }
    if (wanted("xyz")) {
        folder.write("trajectory.xyz", [&](std::ostream& text) {
            for (std::size_t frame = 0; frame < steps_.size(); ++frame) text << to_xyz(read(folder, frame));
        });
    }
}

void Trajectory::state(Archive& archive) {
    Json steps = steps_;
    archive.note("trajectory", steps);
    steps.get_to(steps_);
}

}  // namespace vivace::receptors
