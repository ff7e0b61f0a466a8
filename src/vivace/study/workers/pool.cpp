#include "vivace/study/workers/pool.hpp"

#include <algorithm>

namespace vivace {
namespace {

constexpr int most_tries = 3;  // to start a worker in one seat, and to give a run a machine that lasts

}  // namespace

std::vector<Seat> WorkerPool::seats(bool gains_from_gpu) {
    if (workers_.empty()) {
        for (Seat& seat : host_.seats(gains_from_gpu)) workers_.push_back({std::move(seat)});
    }
    std::vector<Seat> all;
    std::ranges::transform(workers_, back_inserter(all), &Worker::seat);
    return all;
}

WorkerPool::Ticket WorkerPool::submit(RunRequest request) {
    runs_.emplace(next_ticket_, Run{std::move(request)});
    waiting_.push_back(next_ticket_);
    return next_ticket_++;
}

void WorkerPool::stop(Ticket ticket) {
    if (std::erase(waiting_, ticket) > 0) return finish(ticket, {});
    for (const Worker& worker : workers_) {
        if (worker.has_run() && worker.ticket == ticket && !std::exchange(runs_.at(ticket).is_stopping, true))
            send(worker, {{"stop", ticket}});
    }
}

void WorkerPool::stop_all() {
    for (const Ticket ticket : std::exchange(waiting_, {})) finish(ticket, {});
    for (const Worker& worker : workers_) {
        if (worker.has_run()) stop(worker.ticket);
    }
}

WorkerPool::Ended WorkerPool::poll(double seconds) {
    start_workers();
    grant_memory();
    deal();
    if (!workers_.empty()) {
        for (const Packet& packet : host_.exchange(std::exchange(outgoing_, {}), ended_.empty() ? seconds : 0))
            take(packet);
    }
    return std::exchange(ended_, {});
}

void WorkerPool::run_all(std::vector<RunRequest> requests, const StopToken& stop,
                         const std::function<void(std::size_t, RunStatus)>& ended) {
    const Ticket first = next_ticket_;
    for (RunRequest& request : requests) submit(std::move(request));
    while (!is_idle()) {
        if (stop.is_requested()) stop_all();
        for (auto& [ticket, status] : poll(0.05)) ended(ticket - first, std::move(status));
    }
}

std::vector<RunStatus> WorkerPool::run_all(std::vector<RunRequest> requests, const StopToken& stop) {
    std::vector<RunStatus> statuses(requests.size());
    run_all(std::move(requests), stop,
            [&](std::size_t number, RunStatus status) { statuses[number] = std::move(status); });
    return statuses;
}

void WorkerPool::retire_idle() {
    for (Worker& worker : workers_) retire(worker);
}

void WorkerPool::retire(Worker& worker) {
    if (worker.state != Worker::State::idle) return;
    worker.state = Worker::State::retiring;
    outgoing_.push_back({Packet::Kind::end, seat_of(worker)});
}

void WorkerPool::start_workers() {
    if (waiting_.empty()) return;
    if (workers_.empty()) {
        seats(std::ranges::any_of(runs_, [](const auto& run) { return run.second.request.gains_from_gpu; }));
    }
    for (Worker& worker : std::span(workers_).first(std::min(workers_.size(), runs_.size()))) {
        if (worker.state != Worker::State::absent) continue;
        worker.state = Worker::State::starting;
        outgoing_.push_back({Packet::Kind::start, seat_of(worker), worker.seat.device});
    }
}

void WorkerPool::deal() {
    for (Worker& worker : workers_) {
        if (waiting_.empty()) return;
        if (worker.state != Worker::State::idle) continue;
        Run& run = runs_.at(waiting_.front());
        const std::vector<const Worker*> neighbors = neighbors_of(worker);
        const double claim = run.must_be_alone ? machines_.at(worker.machine).budget : allowance_of(worker);
        const bool one_asks = std::ranges::count(neighbors, Worker::State::asking, &Worker::state) > 0;
        if (!neighbors.empty() && (one_asks || !has_room(worker, claim))) continue;

        for (const Worker* neighbor : neighbors) runs_.at(neighbor->ticket).had_company = true;
        run.had_company = !neighbors.empty();
        worker.state = Worker::State::running;
        worker.ticket = waiting_.front();
        worker.claim = claim;
        waiting_.pop_front();
        const auto seats_a_run = static_cast<int>(std::max<std::size_t>(workers_.size() / runs_.size(), 1));
        send(worker, {{"run", to_message(run.request)},
                      {"ticket", worker.ticket},
                      {"threads", std::min(worker.seat.threads * seats_a_run, worker.seat.most_threads)},
                      {"allowance", claim}});
    }
}

void WorkerPool::grant_memory() {
    for (Worker& worker : workers_) {
        if (worker.state != Worker::State::asking) continue;
        if (!has_room(worker, worker.asked)) {
            if (std::ranges::count(neighbors_of(worker), Worker::State::running, &Worker::state) > 0) continue;
            for (Worker& other : workers_) {
                if (other.machine == worker.machine) retire(other);
            }
        }
        worker.state = Worker::State::running;
        worker.claim = worker.asked;
        send(worker, {{"grant", true}});
    }
}

std::vector<const WorkerPool::Worker*> WorkerPool::neighbors_of(const Worker& worker) const {
    std::vector<const Worker*> neighbors;
    for (const Worker& other : workers_) {
        if (&other != &worker && other.has_run() && other.machine == worker.machine) neighbors.push_back(&other);
    }
    return neighbors;
}

bool WorkerPool::has_room(const Worker& worker, double bytes) const {
    for (const Worker* neighbor : neighbors_of(worker)) bytes += neighbor->claim;
    return bytes <= machines_.at(worker.machine).budget;
}

double WorkerPool::allowance_of(const Worker& worker) const {
    const auto& [budget, cores] = machines_.at(worker.machine);
    const auto shares = std::max<std::ptrdiff_t>(cores / worker.seat.threads,
                                                 std::ranges::count(workers_, worker.machine, &Worker::machine));
    return budget / static_cast<double>(2 * shares);  // half is left for those who ask
}

void WorkerPool::take(const Packet& packet) {
    Worker& worker = workers_.at(packet.seat);
    if (packet.kind != Packet::Kind::message) return take_end(worker, packet);
    Json message = Json::from_cbor(packet.bytes);
    if (message.contains("ready")) {
        worker.state = Worker::State::idle;
        worker.machine = message["machine"];
        worker.failed_starts = 0;
        const Machine seen{.budget = message["free"], .cores = message["cores"]};
        Machine& machine = machines_.try_emplace(worker.machine, seen).first->second;
        if (neighbors_of(worker).empty()) machine = seen;
    } else if (message.contains("ask")) {
        worker.state = Worker::State::asking;
        worker.asked = message["ask"];
        worker.claim = message["holds"];
    } else {
        worker.state = message["ends"] == true ? Worker::State::retiring : Worker::State::idle;
        RunStatus status = status_in(std::move(message.at("status")));
        Run& run = runs_.at(worker.ticket);
        if (!status.was_refused_memory || !run.had_company || run.is_stopping)
            return finish(worker.ticket, std::move(status));
        run.must_be_alone = true;
        waiting_.push_back(worker.ticket);
    }
}

void WorkerPool::take_end(Worker& worker, const Packet& packet) {
    const bool is_lost = packet.kind == Packet::Kind::lost;
    const RunStatus status = is_lost ? RunStatus{.exit = static_cast<int>(Exit::other), .message = packet.bytes}
                                     : RunStatus::of_crash(std::stoi(packet.bytes));
    const bool had_run = worker.has_run();
    const bool never_began = std::exchange(worker.state, Worker::State::absent) == Worker::State::starting;
    if (never_began && ++worker.failed_starts >= most_tries)
        throw SystemError("a worker cannot start: {}", status.message);
    if (!had_run) return;
    Run& run = runs_.at(worker.ticket);
    if (!is_lost) return finish(worker.ticket, status);
    if (run.is_stopping || ++run.losses >= most_tries)
        return finish(worker.ticket, run.is_stopping ? RunStatus() : status);
    waiting_.push_front(worker.ticket);
}

void WorkerPool::finish(Ticket ticket, RunStatus status) {
    runs_.erase(ticket);
    ended_.emplace_back(ticket, std::move(status));
}

void WorkerPool::send(const Worker& worker, const Json& message) {
    Json::to_cbor(message, outgoing_.emplace_back(Packet{Packet::Kind::message, seat_of(worker)}).bytes);
}

}  // namespace vivace
