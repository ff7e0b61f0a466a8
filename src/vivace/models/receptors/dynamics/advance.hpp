#pragma once

// The persistent kernel: nested Verlet lists (Verlet 1967). The list of level l lasts a span of t_l = span 4^l steps,
// and holds the pairs within
//
//     reach_l = cut-off + safety sqrt(2 (D + D') t_l),    in nm, with D in nm^2/us and t_l in us.
//
// A cell search makes the top level's list. Each span of a lower level prunes the list of the level above, propagates
// the particles that are left without a partner freely to the span's end, and hands the rest down. Both ends of a
// listed pair are thus always at the same time. To propagate lone particles exactly is the idea of Green's function
// reaction dynamics (van Zon and ten Wolde 2005); the nesting by fixed spans is ours.
//
// The order of a list depends on the threads, but what is in it, and so every bit of the state, does not.

#include "vivace/models/receptors/dynamics/cell_list.hpp"
#include "vivace/models/receptors/dynamics/isolated_pairs.hpp"
#include "vivace/models/receptors/dynamics/many_body.hpp"
#include "vivace/models/receptors/dynamics/method.hpp"
#include "vivace/models/receptors/dynamics/step_counters.hpp"

namespace vivace::receptors {

struct alignas(16) ListedPair {
    std::int32_t first, second;
    std::int32_t kinds;    ///< the number of its pair of species
    std::int32_t dropped;  ///< from the span below that is under way
};

template <class Real> struct Position { Word<Real> x, y; };

/// The lengths of a team's lists, on a cache line of their own. They only ever grow, modulo 2^32, and each thread
/// remembers where the last list ended: setting one back to 0 would take two more barriers.
struct alignas(64) ListCounters {
    enum Name { pairs, members, free_particles, isolated_pairs, many_body_pairs };
    std::array<std::uint32_t, 5> of;
};

template <class Law> struct Advance {
    using Real = typename Law::Real;
    static constexpr int most_threads = sizeof(Real) == 4 ? 1024 : 512;

    Law law;
    Motion<Real> motion;
    CellList<Real> cells;
    int kinds = 0, span = 0, levels = 0;
    bool plain = false;
    Column<Real> reach_squared{};  ///< by level and pair of species; after the top level come the cut-offs
    Clearance<Real> clearance{};

    // Each team's share of these is for the largest group.
    int capacity = 0;  ///< pairs in a list
    std::size_t many_body_bytes = 0;
    View<ListCounters> counters{};
    View<ListedPair> pairs{};      ///< a list for each level
    View<Pair> fine_pairs{};       ///< isolated pairs from the front, and the many-body group's from the back
    View<std::int32_t> members{};  ///< a list for each level, then the free particles, then the many-body group's slots
    View<Position<Real>> before{};  ///< where each particle began the top span
    View<std::byte> many_body{};

    /// A group whose top list does not fit stops between two spans and says so, to go on with more room.
    struct Status {
        StepCounters tally;
        std::uint64_t short_of_room;
    };
    Status* status = nullptr;
    View<std::int64_t> clocks{};  ///< the step that each group has reached
    std::int64_t end = 0;

    template <class Team> VIVACE_INLINE void operator()(const Team& team) const;
};

/// One thread's part in advancing a team's groups.
template <class Law, class Team> class Stepper {
public:
    using Real = typename Law::Real;
    static constexpr int width = Team::template width<Real>;

    VIVACE_INLINE Stepper(const Advance<Law>& job, const Team& team) : job_(job), team_(team) {
        const ListCounters& counters = job.counters[team.number()];
        VIVACE_UNROLL
        for (int name = 0; name < 5; ++name) ends_[name] = counters.of[name];
    }

    VIVACE_INLINE void run(int number) {
        group_ = job_.cells.groups[number];
        const std::int64_t begin = job_.clocks[number];
        std::int64_t now = begin;
        for (bool first = true; now < job_.end || !first; first = false) {
            search(!first);
            if (now == job_.end) break;
            if (pair_counts_[top()] > job_.capacity) {
                if (team_.leads()) atomic_add(job_.status->short_of_room, 1);
                break;
            }
            const std::int64_t steps = std::min(steps_of(top()), job_.end - now);
            top_span(now, steps);
            now += steps;
        }
        // Without a span there may have been no barrier since the others read it.
        if (team_.leads() && now != begin) job_.clocks[number] = now;
    }

private:
    using Counter = ListCounters::Name;
    using Integers = Indices<width>;
    using Truth = Mask<4, width>;

    /// A batch of a list.
    struct Pairs {
        Truth filled;
        Integers places, first, second, kinds, dropped;
    };

    template <class Body> VIVACE_INLINE void each_batch(int level, const Body& body) const {
        const List<ListedPair> list{pairs_of(level), pair_counts_[level]};
        team_.each(list.batches<width>(), [&](int batch) {
            const Integers places = list.places<width>(batch);
            body(Pairs{list.filled<width>(batch), places,
                       member_of<std::int32_t, offsetof(ListedPair, first)>(list.items, places),
                       member_of<std::int32_t, offsetof(ListedPair, second)>(list.items, places),
                       member_of<std::int32_t, offsetof(ListedPair, kinds)>(list.items, places),
                       member_of<std::int32_t, offsetof(ListedPair, dropped)>(list.items, places)});
        });
    }

    VIVACE_INLINE void top_span(std::int64_t start, std::int64_t steps) {
        int level = top();  // the highest that begins a span
        for (std::int64_t done = 0; done < steps;) {
            for (;; --level) {
                if (level < top()) prune(level);
                split(level, start + done, std::min(steps_of(level), steps - done));
                if (level == 0 || pair_counts_[level] == 0) break;
            }
            team_.sync();
            done += steps_of(level);
            const int lowest = std::max(level, 1);
            while (level < top() && (done >= steps || done % steps_of(level + 1) == 0)) ++level;
            for (int ended = lowest; ended <= level; ++ended) {
                each_batch(ended, [&](const Pairs& pairs) { count_misses(pairs); });
            }
            if (level > 0) team_.sync();
        }
    }

    /// Lists the top level's pairs. If it follows a span, it also finds those that the last search left out wrongly.
    VIVACE_INLINE void search(bool follows_span) {
        ListedPair* const list = pairs_of(top());
        job_.cells.each_pair(team_, group_, job_.motion.particles, [&](int a, int b) {
            const Real squared = job_.motion.box.distance_squared(particle(a), particle(b));
            const ListedPair pair{a, b, particle(a).species * job_.kinds + particle(b).species, 0};
            const Real reach = reach_squared(top())[pair.kinds];
            if (squared >= reach) return;
            if (const int place = take(Counter::pairs); place < job_.capacity) list[place] = pair;
            if (follows_span && squared < reach_squared(job_.levels)[pair.kinds] &&
                job_.motion.box.distance_squared(before(a), before(b)) >= reach)
                atomic_add(job_.status->tally.misses, 1);
        });
        pair_counts_[top()] = close(Counter::pairs);
    }

    /// Counts the pairs that a span left out, and that have come within their cut-off. Returns their distances'
    /// squares.
    VIVACE_INLINE Batch<Real, width> count_misses(const Pairs& pairs) const {
        const Motion<Real>& motion = job_.motion;
        const auto squared = motion.box.distances_squared(motion.pose_of(pairs.first), motion.pose_of(pairs.second));
        const Truth missed =
            pairs.filled & (pairs.dropped != 0) & Truth(squared < reach_squared(job_.levels)[pairs.kinds]);
        if (any(missed)) [[unlikely]]
            atomic_add(job_.status->tally.misses, count_of(missed));
        return squared;
    }

    /// Makes a level's list from that of the level above.
    VIVACE_INLINE void prune(int level) {
        ListedPair* const above = pairs_of(level + 1);
        ListedPair* const list = pairs_of(level);
        each_batch(level + 1, [&](const Pairs& pairs) {
            const Truth near = count_misses(pairs) < reach_squared(level)[pairs.kinds];
            const Integers dropped = select(near, Integers(0), 1);
            // A pair seldom changes sides from one span to the next.
            each_where(pairs.filled & (dropped != pairs.dropped), pairs.places, [&](int p) { above[p].dropped ^= 1; });
            append(pairs.filled & near, pairs.places, Counter::pairs, [&](int place, int p) {
                const ListedPair& pair = list[place] = above[p];
                count_partners(pair);
            });
        });
        team_.sync();
        pair_counts_[level] = close(Counter::pairs);
    }

    VIVACE_INLINE void count_partners(ListedPair pair) const {
        team_.add(particle(pair.first).partners, 1);
        team_.add(particle(pair.second).partners, 1);
    }

    /// Sorts the particles of the level above by how they will move, and moves those that go no further down.
    VIVACE_INLINE void split(int level, std::int64_t start, std::int64_t steps) {
        const bool is_top = level == top();
        if (is_top) {
            team_.each(pair_counts_[level], [&](int p) { count_partners(pairs_of(level)[p]); });
            team_.sync();
        }
        const List<std::int32_t> above{members_of(level + 1), is_top ? group_.count : member_counts_[level + 1]};
        std::int32_t* const members = members_of(level);
        std::int32_t* const alone = members_of(job_.levels);
        if (is_top)
            team_.each(group_.count, [&](int i) {
                before(group_.first + i) = {particle(group_.first + i).x, particle(group_.first + i).y};
            });
        team_.each(above.batches<width>(), [&](int batch) {
            const Integers ids = is_top ? above.places<width>(batch) + group_.first : ids_of<width>(above, batch);
            const Integers partners = job_.motion.partners_of(ids);
            const Truth filled = above.filled<width>(batch);
            append(filled & (partners == 0), ids, Counter::free_particles,
                   [&](int place, int id) { alone[place] = id; });
            if (level == 0) return each_where(filled & (partners > 1), ids, [&](int id) { assign_slot(id); });
            append(filled & (partners > 0), ids, Counter::members, [&](int place, int id) {
                members[place] = id;
                particle(id).partners = 0;
            });
        });
        if (level == 0) sort_pairs();
        team_.sync();
        member_counts_[level] = close(Counter::members);
        const List<std::int32_t> free_particles{alone, close(Counter::free_particles)};
        team_.each(free_particles.batches<width>(), [&](int batch) {
            const Integers ids = ids_of<width>(free_particles, batch);
            const int lanes = free_particles.lanes<width>(batch);
            if (!job_.plain) return job_.motion.propagate_freely(ids, lanes, start, steps);
            job_.motion.template step_freely<Law::noise_bits>(ids, lanes, start, static_cast<int>(steps));
        });
        StepCounters& tally = job_.status->tally;
        if (team_.leads())
            atomic_add(job_.plain ? tally.fine_steps : tally.leaps, free_particles.size * (job_.plain ? steps : 1));
        if (level == 0)
            step_finely({.law = job_.law,
                         .motion = job_.motion,
                         .start = start,
                         .steps = static_cast<int>(steps),
                         .clamps = tally.clamps});
    }

    VIVACE_INLINE void assign_slot(int id) {
        const int place = take(Counter::members);
        members_of(0)[place] = id;
        slots()[id] = place;
    }

    VIVACE_INLINE void sort_pairs() {
        const Motion<Real>& motion = job_.motion;
        const ListedPair* const list = pairs_of(0);
        Pair* const fine = fine_pairs();
        each_batch(0, [&](const Pairs& pairs) {
            const Truth isolated = (motion.partners_of(pairs.first) + motion.partners_of(pairs.second) == 2) &
                                   job_.clearance.admits(motion.box, motion.pose_of(pairs.first),
                                                         motion.pose_of(pairs.second), pairs.kinds);
            append(pairs.filled & isolated, pairs.places, Counter::isolated_pairs, [&](int place, int p) {
                fine[place] = {list[p].first, list[p].second};
            });
            append(pairs.filled & !isolated, pairs.places, Counter::many_body_pairs, [&](int place, int p) {
                const Pair pair = fine[pair_counts_[0] - 1 - place] = {list[p].first, list[p].second};
                if (particle(pair.first).partners == 1) assign_slot(pair.first);
                if (particle(pair.second).partners == 1) assign_slot(pair.second);
            });
        });
    }

    VIVACE_INLINE void step_finely(const FineSpan<Law>& span) {
        const List<Pair> isolated_pairs{fine_pairs(), close(Counter::isolated_pairs)};
        const List<Pair> many_body_pairs{fine_pairs() + isolated_pairs.size, close(Counter::many_body_pairs)};
        const List<std::int32_t> many_body{members_of(0), member_counts_[0]};
        if (team_.leads())
            atomic_add(job_.status->tally.fine_steps,
                       std::int64_t{span.steps} * (2 * isolated_pairs.size + many_body.size));
        const Team others = team_.delegate(std::max(many_body.size, many_body_pairs.size), [&](const Team& subteam) {
            std::byte* const room =
                subteam.quick_memory(ManyBodyGroup<Law, width>::bytes(many_body.size, many_body_pairs.size),
                                     &job_.many_body[number() * job_.many_body_bytes]);
            ManyBodyGroup<Law, width>(span, many_body, many_body_pairs, room).move(subteam, slots());
        });
        IsolatedPairs<Law, width>::move(others, span, isolated_pairs);
    }

    /// The next places in a list that the team is making.
    VIVACE_INLINE int take(Counter name, int count = 1) const {
        return static_cast<int>(team_.add(job_.counters[team_.number()].of[name], count) - ends_[name]);
    }
    /// Takes a place for each wanted lane, and calls `put(place, value)`.
    template <class Put>
    VIVACE_INLINE void append(const Truth& wanted, const Integers& values, Counter name, const Put& put) const {
        if (!any(wanted)) return;
        int place = take(name, count_of(wanted));
        each_where(wanted, values, [&](int value) { put(place++, value); });
    }
    /// A list's length, after a barrier. Another must pass before the same counter is used again.
    VIVACE_INLINE int close(Counter name) {
        const std::uint32_t begin = ends_[name];
        ends_[name] = atomic_load(job_.counters[team_.number()].of[name]);
        return static_cast<int>(ends_[name] - begin);
    }

    VIVACE_INLINE int top() const { return job_.levels - 1; }
    VIVACE_INLINE std::int64_t steps_of(int level) const { return std::int64_t{job_.span} << (2 * level); }
    VIVACE_INLINE Particle<Real>& particle(int id) const { return job_.motion.particles[id]; }
    VIVACE_INLINE Column<Real> reach_squared(int level) const {
        return job_.reach_squared.part(level * job_.kinds * job_.kinds, job_.kinds * job_.kinds);
    }

    VIVACE_INLINE std::size_t number() const { return team_.number(); }
    VIVACE_INLINE std::size_t most_particles() const { return job_.cells.groups.most_particles(); }
    VIVACE_INLINE ListedPair* pairs_of(int level) const {
        return &job_.pairs[(number() * job_.levels + level) * job_.capacity];
    }
    VIVACE_INLINE Pair* fine_pairs() const { return &job_.fine_pairs[number() * job_.capacity]; }
    VIVACE_INLINE std::int32_t* members_of(int level) const {
        return &job_.members[(number() * (job_.levels + 2) + level) * most_particles()];
    }
    VIVACE_INLINE std::int32_t* slots() const { return members_of(job_.levels + 1) - group_.first; }
    VIVACE_INLINE Position<Real>& before(int id) const {
        return job_.before[number() * most_particles() + id - group_.first];
    }

    const Advance<Law>& job_;
    const Team team_;
    Group group_{};
    std::array<std::uint32_t, 5> ends_{};
    std::array<int, most_levels> pair_counts_{}, member_counts_{};
};

template <class Law> template <class Team> VIVACE_INLINE void Advance<Law>::operator()(const Team& team) const {
    Stepper<Law, Team> stepper(*this, team);
    for (int group = team.number(); group < cells.groups.count; group += cells.groups.teams) stepper.run(group);
}

}  // namespace vivace::receptors
