#include "vivace/study/workers/pool.hpp"

#include <csignal>

#include "support.hpp"

namespace vivace::test {
namespace {

/// Four seats on a machine of 100 bytes. A run's source says how many it needs, or how it goes wrong. It lasts for
/// three exchanges.
class ScriptedHost final : public WorkerHost {
public:
    double most_in_use = 0;
    std::size_t most_at_once = 0;
    int starts = 0;

    std::vector<Seat> seats(bool /*gains_from_gpu*/) override { return {4, {"cpu", 1, 4}}; }

    Packets exchange(const Packets& outgoing, double /*seconds*/) override {
        for (const Packet& packet : outgoing) take(packet);
        double in_use = 0;
        std::size_t at_once = 0;
        for (auto& [seat, run] : runs_) {
            if (run.waits) continue;
            in_use += std::atof(run.script.c_str());
            ++at_once;
            run.had_company = run.had_company || runs_.size() > 1;
            if (++run.age == 3) end(seat, run);
        }
        most_in_use = std::max(most_in_use, in_use);
        most_at_once = std::max(most_at_once, at_once);
        std::erase_if(runs_, [](const auto& entry) { return entry.second.age == 3; });
        return std::exchange(incoming_, {});
    }

private:
    struct Run {
        std::string script;
        bool waits = false, had_company = false;
        int age = 0;
    };

    void say(int seat, const Json& message) {
        Json::to_cbor(message, incoming_.emplace_back(Packet{Packet::Kind::message, seat}).bytes);
    }

    void take(const Packet& packet) {
        if (packet.kind == Packet::Kind::end) return incoming_.push_back({Packet::Kind::end, packet.seat, "0"});
        if (packet.kind == Packet::Kind::start) {
            ++starts;
            return say(packet.seat, {{"ready", true}, {"machine", "one"}, {"cores", 4}, {"free", 100}});
        }
        const Json message = Json::from_cbor(packet.bytes);
        if (message.contains("grant")) runs_.at(packet.seat).waits = false;
        if (!message.contains("run")) return;
        Run& run = runs_[packet.seat] = {*request_in(message["run"]).source};
        const double need = std::atof(run.script.c_str());
        run.waits = need > message["allowance"];
        if (run.waits) say(packet.seat, {{"ask", need}, {"holds", 0}});
    }

    void end(int seat, const Run& run) {
        if (run.script == "crash") return incoming_.push_back({Packet::Kind::end, seat, std::to_string(-SIGSEGV)});
        if (run.script == "lost once" && !std::exchange(has_lost_, true))
            return incoming_.push_back({Packet::Kind::lost, seat, "gone"});
        const bool is_refused = run.script == "too large" || (run.script == "grows" && run.had_company);
        say(seat, {{"status", to_message(RunStatus{.exit = is_refused ? 2 : 0, .was_refused_memory = is_refused})},
                   {"ends", false}});
    }

    std::map<int, Run> runs_;
    Packets incoming_;
    bool has_lost_ = false;
};

std::vector<int> exits_of(ScriptedHost& host, const std::vector<std::string>& scripts) {
    std::vector<RunRequest> requests;
    requests.reserve(scripts.size());
    for (const std::string& script : scripts) requests.push_back({std::make_shared<std::string>(script)});
    std::vector<int> exits;
    for (const RunStatus& status : WorkerPool(host).run_all(requests, {})) exits.push_back(status.exit);
    return exits;
}

TEST(WorkerPool, KeepsItsWorkersAndFillsEverySeat) {
    ScriptedHost host;
    EXPECT_THAT(exits_of(host, std::vector<std::string>(40, "20")), testing::Each(0));
    EXPECT_EQ(host.starts, 4);
    EXPECT_EQ(host.most_at_once, 4);
}

TEST(WorkerPool, RunsNoMoreAtOnceThanTheMemoryHolds) {
    ScriptedHost host;
    EXPECT_THAT(exits_of(host, {"45", "45", "45", "5", "95", "45", "5", "5", "60", "45"}), testing::Each(0));
    EXPECT_LE(host.most_in_use, 100);
    EXPECT_GE(host.most_at_once, 2);
}

TEST(WorkerPool, ACrashCostsOneRunAndALostMachineNone) {
    ScriptedHost host;
    EXPECT_THAT(exits_of(host, {"1", "crash", "lost once", "1", "1", "1"}),
                testing::ElementsAre(0, -SIGSEGV, 0, 0, 0, 0));
}

TEST(WorkerPool, ARunThatIsRefusedMemoryIsTriedAlone) {
    ScriptedHost host;
    EXPECT_THAT(exits_of(host, {"grows", "too large", "grows", "1", "1"}), testing::ElementsAre(0, 2, 0, 0, 0));
}

}  // namespace
}  // namespace vivace::test
