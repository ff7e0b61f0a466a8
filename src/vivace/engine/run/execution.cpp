#include "vivace/engine/run/execution.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/state/snapshot.hpp"
#include "vivace/io/files.hpp"

namespace vivace {

Execution::Execution(LoadedCase& prepared, Context context, std::size_t changes_made)
    : original_(prepared),
      context_(std::move(context)),
      changes_(prepared.parameters().changes),
      changes_made_(std::min(changes_made, changes_.size())),
      changed_(changes_made_ > 0 ? prepared_after(changes_made_) : nullptr),
      job_(loaded().parameters().start(context_)) {
    for (std::size_t i = 0; i < changes_.size(); ++i) {
        if (!reached(changes_[i].at, loop().end())) continue;
        context_.log.warn("change[{0}] at {1:.6g} {3} is not made in a run to {2:.6g} {3}.", i, changes_[i].at,
                          loop().end(), loop().time_unit());
    }
}

Execution::Execution(Execution& original, Context context)
    : original_(original.original_),
      context_(std::move(context)),
      changes_(original.changes_),
      changes_made_(original.changes_made_),
      checksums_(original.checksums_) {
    Snapshot state(original.loop().simulation());
    restart(prepared_after(changes_made_), state, Archive::Purpose::resume, original.loop().recording());
}

void Execution::watch_inputs(const std::vector<std::filesystem::path>& inputs) {
    on_root(context_.ranks, [&] {
        for (const std::filesystem::path& input : inputs) {
            if (is_regular_file(input)) checksums_[input] = checksum(input);
        }
    });
}

Json Execution::resolved() const {
    Json values = original_.resolved();
    for (std::size_t i = 0; i < changes_.size(); ++i)
        values["change"][i] = {{"at", changes_[i].at}, {"set", changes_[i].settings}};
    return values;
}

void Execution::work(const Destination& destination, double until) {
    if (job_->as_time_loop() == nullptr) return job_->work();
    make_due_changes(destination);
    loop().work_until(changes_made_ < changes_.size() ? std::min(until, changes_[changes_made_].at) : until);
}

void Execution::change_now(std::vector<std::string> settings, const Destination& destination) {
    if (job_->finished())
        throw InputError("the simulation is at its end, {:.6g} {}, where no change is made. Give the case a later end.",
                         loop().end(), loop().time_unit());
    make_due_changes(destination);
    const auto added = changes_.insert(changes_.begin() + static_cast<std::ptrdiff_t>(changes_made_),
                                       {.at = loop().simulation().time(), .settings = std::move(settings)});
    try {
        make_next_change(destination);
    } catch (const Error&) {
        changes_.erase(added);
        throw;
    }
}

void Execution::make_due_changes(const Destination& destination) {
    while (changes_made_ < changes_.size() && reached(loop().simulation().time(), changes_[changes_made_].at))
        make_next_change(destination);
}

void Execution::make_next_change(const Destination& destination) {
    std::unique_ptr<LoadedCase> next = prepared_after(changes_made_ + 1);
    original_.check_change(loaded(), *next, changes_[changes_made_].at);
    loop().recording().frames.await(context_.ranks);
    Snapshot state(loop().simulation());
    const Recording recording = std::move(loop().recording());
    try {
        restart(std::move(next), state, Archive::Purpose::change, recording);
    } catch (const Error&) {
        restart(prepared_after(changes_made_), state, Archive::Purpose::resume, recording);
        job_->record(destination);
        throw;
    }
    ++changes_made_;
    job_->record(destination);
}

std::unique_ptr<LoadedCase> Execution::prepared_after(std::size_t changes) const {
    std::string edited;
    on_root(context_.ranks, [&] {
        for (const auto& [input, sum] : checksums_) {
            if (!is_regular_file(input) || checksum(input) != sum) edited = input;
        }
    });
    edited = all_gather_text(context_.ranks, edited)[0];
    if (!edited.empty()) {
        throw EditedInputError(
            "{} is no longer what it was when this run began, and a change or a copy reads it again. Put it back to go "
            "on.",
            edited);
    }
    auto loaded = std::make_unique<LoadedCase>(original_.changed(std::span(changes_).first(changes)));
    loaded->prepare(context_);
    return loaded;
}

void Execution::restart(std::unique_ptr<LoadedCase> next, Snapshot& state, Archive::Purpose purpose,
                        const Recording& recording) {
    job_.reset();  // first, since the device may not hold two
    changed_ = std::move(next);
    job_ = changed_->parameters().start(context_);
    fail_together(context_.ranks, [&] { state.restore(loop().simulation(), purpose); });
    loop().recording() = recording;
}

}  // namespace vivace
