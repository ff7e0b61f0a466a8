#include "vivace/models/receptors/trajectory.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/results_folder.hpp"
#include "vivace/io/gsd.hpp"
#include "vivace/io/xyz.hpp"
#include "vivace/models/receptors/picture.hpp"

namespace vivace::receptors {
namespace {

class FilmedLoop final : public Job {
public:
    FilmedLoop(std::unique_ptr<Membranes> membranes, const MembraneCase& parameters, const Communicator& ranks)
        : membranes_(*membranes),
          case_(parameters),
          ranks_(ranks),
          loop_(time_loop(std::move(membranes), parameters.time.end, parameters.output, ranks)) {}

    Progress progress() const override { return loop_->progress(); }
    bool finished() const override { return loop_->finished(); }
    void work() override { loop_->work(); }
    Timeline timeline() override { return loop_->timeline(); }
    void conclude(Outcome& outcome, ResultsFolder* folder) override { loop_->conclude(outcome, folder); }

    void record(ResultsFolder* folder) override {
        const std::size_t rows = membranes_.counts().times().size();
        loop_->record(folder);
        if (case_.output.trajectory.empty() || membranes_.counts().times().size() == rows) return;
        const bool due =
            steps_.empty() || reached(membranes_.time(), time_of(steps_.size() - 1) + *case_.output.frames_every);
        if (!due && !finished()) return;
        on_root(ranks_, [&] { write_frame(*folder); });
        steps_.push_back(membranes_.steps());
    }

    void flush(ResultsFolder* folder) override {
        loop_->flush(folder);
        on_root(ranks_, [&] { assemble(*folder); });
    }

    void state(Archive& archive) override {
        loop_->state(archive);
        if (archive.purpose() == Archive::Purpose::start_from) return;
        Json steps = steps_;
        archive.note("trajectory", steps);
        steps.get_to(steps_);
    }

private:
    static std::string name_of(std::size_t frame) { return fmt::format("frames/poses-{:06}.h5", frame); }
    double time_of(std::size_t frame) const { return static_cast<double>(steps_[frame]) * case_.method.step; }

    void write_frame(ResultsFolder& folder) const {
        std::vector<double> numbers;
        for (const Pose& pose : membranes_.poses(0)) numbers.insert(numbers.end(), {pose.x, pose.y, pose.angle});
        folder.publish(name_of(steps_.size()), [&](const std::filesystem::path& path) {
            hdf5::File::create(path, [&](hdf5::File& file) {
                file.write("time", std::vector{membranes_.time()});
                file.write("poses", numbers.data(), {numbers.size() / 3, 3});
            });
        });
    }

    DiscFrame read_frame(const ResultsFolder& folder, std::size_t number) const {
        const auto numbers = hdf5::File(folder.path() / name_of(number)).read<double>("poses");
        if (std::ssize(numbers) != std::int64_t{3} * case_.system.particles())
            throw SystemError("{} is not a frame of this run.", (folder.path() / name_of(number)).string());
        std::vector<Pose> poses;
        for (std::size_t i = 0; i < numbers.size(); i += 3)
            poses.push_back({{numbers[i], numbers[i + 1]}, numbers[i + 2]});
        DiscFrame frame = Picture(case_.system, std::move(poses)).frame(case_.system);
        frame.step = steps_[number];
        frame.time = time_of(number);
        return frame;
    }

    void assemble(ResultsFolder& folder) const {
        // A killed run may have written frames after its last checkpoint.
        std::size_t end = steps_.size();
        while (std::filesystem::exists(folder.path() / name_of(end))) ++end;
        while (end > steps_.size()) folder.remove(name_of(--end));
        const auto wanted = [&](const std::string& format) {
            return !steps_.empty() && index_of(case_.output.trajectory, format) >= 0;
        };
        if (wanted("gsd")) {
            folder.publish("trajectory.gsd", [&](const std::filesystem::path& file) {
                write_gsd(file, steps_.size(), [&](std::size_t frame) { return read_frame(folder, frame); });
            });
        }
        if (wanted("xyz")) {
            publish_text(folder, "trajectory.xyz", [&](std::ostream& text) {
                for (std::size_t frame = 0; frame < steps_.size(); ++frame) text << to_xyz(read_frame(folder, frame));
            });
        }
    }

    const Membranes& membranes_;
    const MembraneCase& case_;
    const Communicator& ranks_;
    std::unique_ptr<Job> loop_;
    std::vector<std::int64_t> steps_;  ///< of the frames
};

}  // namespace

std::unique_ptr<Job> filmed_loop(std::unique_ptr<Membranes> membranes, const MembraneCase& parameters,
                                 const Communicator& ranks) {
    return std::make_unique<FilmedLoop>(std::move(membranes), parameters, ranks);
}

void publish_text(ResultsFolder& folder, const std::string& name, const std::function<void(std::ostream&)>& write) {
    folder.publish(name, [&](const std::filesystem::path& file) {
        std::ofstream text(file, std::ios::binary);
        write(text);
        text.close();
        if (!text) throw SystemError("cannot write {}: {}.", (folder.path() / name).string(), std::strerror(errno));
    });
}

}  // namespace vivace::receptors
