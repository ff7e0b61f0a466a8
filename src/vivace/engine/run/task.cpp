#include "vivace/engine/run/task.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"

namespace vivace {
namespace {

class TaskLoop final : public Job {
public:
    TaskLoop(std::unique_ptr<Task> task, const Context& context) : task_(std::move(task)), context_(context) {}

    Progress progress() const override {
        return {static_cast<double>(done_.size()) / static_cast<double>(task_->items()),
                fmt::format("{} of {} {}", done_.size(), task_->items(), task_->item_name()), std::ssize(done_)};
    }

    bool finished() const override { return done_.size() >= task_->items(); }

    void work() override {
        const Communicator& ranks = context_.ranks;
        const std::size_t first = done_.size();
        const std::size_t count = std::min(task_->ready(first) - first, task_->batch_size(first) * ranks.size());
        const auto bound = [&](int rank) { return first + (count * rank + ranks.size() - 1) / ranks.size(); };
        std::string own;
        fail_together(ranks, [&] {
            const Context alone = context_.alone();
            const std::size_t begin = bound(ranks.rank());
            const std::size_t end = bound(ranks.rank() + 1);
            Json::to_cbor(begin < end ? task_->run(begin, end, done_, alone) : Task::Results(), own);
        });
        for (const std::string& batch : all_gather_text(ranks, own)) {
            for (Json& result : Json::from_cbor(batch)) done_.push_back(std::move(result));
        }
    }

    void state(Archive& archive) override {
        Json results = done_;
        archive.value("results", results);
        if (archive.restoring()) done_.assign(results.begin(), results.end());
    }

    void conclude(Outcome& outcome, const Destination& /*destination*/) override {
        if (finished()) on_root(context_.ranks, [&] { task_->conclude(done_, outcome); });
    }

private:
    std::unique_ptr<Task> task_;
    Context context_;
    Task::Results done_;
};

}  // namespace

std::unique_ptr<Job> task_loop(std::unique_ptr<Task> task, const Context& context) {
    return std::make_unique<TaskLoop>(std::move(task), context);
}

}  // namespace vivace
