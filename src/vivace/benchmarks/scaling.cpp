#include <bit>
#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/catalog/models.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/core/box.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/session.hpp"

namespace vivace {
namespace {

constexpr unsigned most_parts = 16;

/// The sides of one of 2^n equal parts of a unit cube, which is cut across its last `axes`.
Vec3 sides_of_part(unsigned parts, int axes = 3) {
    Vec3 sides{{1, 1, 1}};
    for (int cut = 0; cut < std::countr_zero(parts); ++cut) sides[2 - cut % axes] /= 2;
    return sides;
}

std::string scaled(const Vec3& sides, double factor) {
    return fmt::format("[{}, {}, {}]", factor * sides[0], factor * sides[1], factor * sides[2]);
}

/// All of it is stimulated, so that the parts have the same work together as apart.
std::string cardiac_part(unsigned parts) {
    return fmt::format(R"(model = "cardiac"
        mesh = {{ box = {}, spacing = 0.25 }}
        time.end = 20
        numerics.growth_check = false
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [99, 99, 99] }}, amplitude = 50 }}])",
                       scaled(sides_of_part(parts), 16));
}

/// A tumor in each sixteenth, for the same reason: what a step costs depends on the tissue.
std::string tumor_part(unsigned parts) {
    const Vec3 sides = sides_of_part(parts, 2);  // as a Partition cuts it
    constexpr double cells = 384, spacing = 0.02;
    std::string text = fmt::format(R"(model = "tumor"
        grid = {{ cells = {}, spacing = {} }}
        time = {{ end = 0.03, step = 0.005 }})",
                                   scaled(sides, cells), spacing);
    const Vec3 least = sides_of_part(most_parts, 2);
    Box balls;
    for (int axis = 0; axis < 3; ++axis) balls.end[axis] = static_cast<int>(sides[axis] / least[axis]);
    balls.each([&](const Int3& at) {
        Vec3 center;
        for (int axis = 0; axis < 3; ++axis) center[axis] = (at[axis] + 0.5) * least[axis];
        text += fmt::format("\n[[initial]]\nball = {{ center = {}, radius = 0.3 }}", scaled(center, cells * spacing));
    });
    return text;
}

std::string agents_part(unsigned parts) {
    const Vec3 sides = sides_of_part(parts);
    return fmt::format(R"(model = "agents"
        domain = {{ min = {}, max = {} }}
        time.end = 6.1
        type.cell = {{}}
        cells = [{{ lattice = {{ count = {}, spacing = 15, jitter = 2 }} }}])",
                       scaled(sides, -1000), scaled(sides, 1000), scaled(sides, 128));
}

struct StepCost {
    double seconds, bytes, messages, gathers;
};

/// Of the rank that sends most, and in the time of the slowest; the first step is left out as set-up. With `apart`,
/// each rank runs the case by itself, and all at once, so that they share caches and memory as they do together.
StepCost cost_of_a_step(const std::string& text, const Context& context, bool apart) {
    const Context own = apart ? context.alone() : context;
    const Session session(load_case(Document(text, "benchmark")), own);
    Simulation& simulation = session.simulation();
    simulation.advance(1e-6);
    all_gather(context.ranks, 0);
    const Communicator::Traffic before = own.ranks.traffic();
    const Stopwatch watch;
    advance_to(simulation, session.loop().end());
    context.device.synchronize();
    const double seconds = watch.seconds();
    const Communicator::Traffic after = own.ranks.traffic();
    const auto a_step = [&](auto total) {
        return static_cast<double>(total) / static_cast<double>(simulation.steps() - 1);
    };
    const std::vector<StepCost> all = all_gather(
        context.ranks, StepCost{a_step(seconds), a_step(after.bytes - before.bytes),
                                a_step(after.messages - before.messages), a_step(after.gathers - before.gathers)});
    StepCost cost = std::ranges::max(all, {}, &StepCost::bytes);
    cost.seconds = std::ranges::max(all, {}, &StepCost::seconds).seconds;
    return cost;
}

/// For every rank to pass a message to the next.
double seconds_to_pass(std::size_t bytes, const Communicator& ranks) {
    constexpr int rounds = 200;
    std::vector<std::byte> out(bytes), in(bytes);
    const std::array sends{Communicator::Send{(ranks.rank() + 1) % ranks.size(), out}};
    const std::array receives{Communicator::Receive{(ranks.rank() + ranks.size() - 1) % ranks.size(), in}};
    ranks.post(sends, receives)->wait();
    all_gather(ranks, 0);
    const Stopwatch watch;
    for (int round = 0; round < rounds; ++round) ranks.post(sends, receives)->wait();
    return std::ranges::max(all_gather(ranks, watch.seconds())) / rounds;
}

Json scaling(const Context& context) {
    const auto ranks = static_cast<unsigned>(context.ranks.size());
    if (ranks > most_parts || !std::has_single_bit(ranks)) throw InputError("scaling runs on 1, 2, 4, 8 or 16 ranks.");
    constexpr std::size_t long_message = 1 << 18;
    Json facts{{"message_seconds", seconds_to_pass(8, context.ranks)},
               {"bytes_per_second", long_message / seconds_to_pass(long_message, context.ranks)}};
    for (const auto& [name, part] :
         {std::pair{"cardiac", &cardiac_part}, {"tumor", &tumor_part}, {"agents", &agents_part}}) {
        const auto compare = [&, case_of = part](unsigned parts) -> Json {
            const StepCost apart = cost_of_a_step(case_of(parts * ranks), context, true);
            const StepCost together = cost_of_a_step(case_of(parts), context, false);
            return {{"efficiency", apart.seconds / together.seconds}, {"seconds_a_step", together.seconds},
                    {"seconds_a_step_apart", apart.seconds},          {"bytes_a_step", together.bytes},
                    {"messages_a_step", together.messages},           {"gathers_a_step", together.gathers}};
        };
        const Json strong = compare(1);
        facts[name] = {{"strong", strong}, {"weak", ranks == most_parts ? strong : compare(most_parts / ranks)}};
    }
    return facts;
}

}  // namespace

Benchmarks scaling_benchmarks() {
    return {{"scaling", "Under mpirun: the ranks together, against each with its part alone.", scaling}};
}

}  // namespace vivace
