#pragma once

// The persistent kernel: nested lists of near pairs. A cell search makes the top level's list. Each span of a lower
// level sifts the list of the level above, lets the particles that are left without a partner leap to the span's
// end, and hands the rest down. Both ends of a listed pair are thus always at the same time.
//
// The order of a list depends on the threads, but what is in it, and so every bit of the state, does not.

#include "vivace/models/receptors/cells.hpp"
#include "vivace/models/receptors/fine_steps.hpp"
#include "vivace/models/receptors/method.hpp"
#include "vivace/models/receptors/tally.hpp"

namespace vivace::receptors {

struct ListedPair : Pair {
    std::int32_t dropped;  ///< from the span below that is under way
};

template <class Real> struct Spot { Word<Real> x, y; };

/// The lengths of a team's lists, on a cache line of their own. They only ever grow, modulo 2^32, and each thread
/// remembers where the last list ended: setting one back to 0 would take two more barriers.
struct alignas(64) ListCounters {
    enum Name { pairs, members, singles, couples, crowded };
    std::array<std::uint32_t, 5> of;
};

template <class Law> struct Advance {
    using Real = typename Law::Real;
    static constexpr int most_threads = sizeof(Real) == 4 ? 1024 : 512;

    Law law;
    Motion<Real> motion;
    Cells<Real> cells;
    int kinds = 0, span = 0, levels = 0;
    bool plain = false;
    Column<Real> reach_squared{};  ///< by level and pair of species; after the top level come the cut-offs

    // Each team's share of these is for the largest group.
    int capacity = 0;  ///< pairs in a list
    std::size_t crowd_bytes = 0;
    View<ListCounters> counters{};
    View<ListedPair> pairs{};      ///< a list for each level
    View<Pair> fine_pairs{};       ///< couples from the front, and the crowd's from the back
    View<std::int32_t> members{};  ///< a list for each level, then the singles, then the crowd's seats
    View<Spot<Real>> before{};     ///< where each particle began the top span
    View<std::byte> crowd{};

    /// A group whose top list does not fit stops between two spans and says so, to go on with more room.
    struct Status {
        Tally tally;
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
        std::int64_t now = job_.clocks[number];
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
        if (team_.leads()) job_.clocks[number] = now;
    }

private:
    using Counter = ListCounters::Name;

    VIVACE_INLINE void top_span(std::int64_t start, std::int64_t steps) {
        int level = top();  // the highest that begins a span
        for (std::int64_t done = 0; done < steps;) {
            for (;; --level) {
                if (level < top()) sift(level);
                split(level, start + done, std::min(steps_of(level), steps - done));
                if (level == 0 || pair_counts_[level] == 0) break;
            }
            team_.sync();
            done += steps_of(level);
            const int lowest = std::max(level, 1);
            while (level < top() && (done >= steps || done % steps_of(level + 1) == 0)) ++level;
            for (int ended = lowest; ended <= level; ++ended) {
                team_.each(pair_counts_[ended], [&](int p) { audit(pairs_of(ended)[p]); });
            }
            if (level > 0) team_.sync();
        }
    }

    /// Lists the top level's pairs. If it follows a span, it also finds those that the last search left out wrongly.
    VIVACE_INLINE void search(bool follows_span) {
        ListedPair* const list = pairs_of(top());
        job_.cells.each_pair(team_, group_, job_.motion.particles, [&](int a, int b) {
            const Real squared = job_.motion.sheet.distance_squared(particle(a), particle(b));
            const Real reach = reach_squared(top(), {a, b});
            if (squared >= reach) return;
            if (const int place = take(Counter::pairs); place < job_.capacity) list[place] = {{a, b}, 0};
            if (follows_span && squared < reach_squared(job_.levels, {a, b}) &&
                job_.motion.sheet.distance_squared(before(a), before(b)) >= reach)
                atomic_add(job_.status->tally.misses, 1);
        });
        pair_counts_[top()] = close(Counter::pairs);
    }

    /// Returns the square of the pair's distance.
    VIVACE_INLINE Real audit(const ListedPair& pair) const {
        const Real squared = job_.motion.sheet.distance_squared(particle(pair.first), particle(pair.second));
        if ((pair.dropped != 0) & (squared < reach_squared(job_.levels, pair)))
            atomic_add(job_.status->tally.misses, 1);
        return squared;
    }

    VIVACE_INLINE void sift(int level) {
        ListedPair* const above = pairs_of(level + 1);
        ListedPair* const list = pairs_of(level);
        team_.each(pair_counts_[level + 1], [&](int p) {
            const ListedPair pair = above[p];
            const bool near = audit(pair) < reach_squared(level, pair);
            above[p].dropped = near ? 0 : 1;
            append_if(near, Counter::pairs, list, {{pair.first, pair.second}, 0});
            count_partners_if(near, pair);
        });
        team_.sync();
        pair_counts_[level] = close(Counter::pairs);
    }

    VIVACE_INLINE void count_partners_if(bool near, Pair pair) const {
        if (!team_.is_alone() && !near) return;
        team_.add(particle(pair.first).partners, near ? 1 : 0);
        team_.add(particle(pair.second).partners, near ? 1 : 0);
    }

    /// Sorts the particles of the level above by how they will move, and moves those that go no further down.
    VIVACE_INLINE void split(int level, std::int64_t start, std::int64_t steps) {
        const bool is_top = level == top();
        if (is_top) {
            team_.each(pair_counts_[level], [&](int p) { count_partners_if(true, pairs_of(level)[p]); });
            team_.sync();
        }
        const std::int32_t* const above = members_of(level + 1);
        std::int32_t* const members = members_of(level);
        std::int32_t* const alone = members_of(job_.levels);
        team_.each(is_top ? group_.count : member_counts_[level + 1], [&](int i) {
            const int id = is_top ? group_.first + i : above[i];
            Particle<Real>& one = particle(id);
            if (is_top) before(id) = {one.x, one.y};
            const int partners = one.partners;
            append_if(partners == 0, Counter::singles, alone, id);
            if (level > 0) {
                append_if(partners > 0, Counter::members, members, id);
                one.partners = 0;
            } else if (partners > 1) {
                seat(id);
            }
        });
        if (level == 0) sort_pairs();
        team_.sync();
        member_counts_[level] = close(Counter::members);
        const List<std::int32_t> singles{alone, close(Counter::singles)};
        if (!job_.plain) {
            team_.each(singles.batches<width>(), [&](int batch) {
                job_.motion.leap(singles.batch<width>(batch), singles.lanes<width>(batch), start, steps);
            });
            if (team_.leads()) atomic_add(job_.status->tally.leaps, singles.size);
        }
        if (level == 0) step_finely(job_.plain ? singles : List<std::int32_t>{}, start, static_cast<int>(steps));
    }

    VIVACE_INLINE void seat(int id) {
        const int place = take(Counter::members);
        members_of(0)[place] = id;
        seats()[id] = place;
    }

    VIVACE_INLINE void sort_pairs() {
        team_.each(pair_counts_[0], [&](int p) {
            const Pair pair = pairs_of(0)[p];
            const bool first_faithful = particle(pair.first).partners == 1;
            const bool second_faithful = particle(pair.second).partners == 1;
            if (first_faithful && second_faithful) {
                fine_pairs()[take(Counter::couples)] = pair;
                return;
            }
            fine_pairs()[pair_counts_[0] - 1 - take(Counter::crowded)] = pair;
            if (first_faithful || second_faithful) seat(first_faithful ? pair.first : pair.second);
        });
    }

    VIVACE_INLINE void step_finely(List<std::int32_t> singles, std::int64_t start, int steps) {
        const List<Pair> couples{fine_pairs(), close(Counter::couples)};
        const List<Pair> crowded{fine_pairs() + couples.size, close(Counter::crowded)};
        const List<std::int32_t> crowd{members_of(0), member_counts_[0]};
        Tally& tally = job_.status->tally;
        if (team_.leads())
            atomic_add(tally.fine_steps, std::int64_t{steps} * (singles.size + 2 * couples.size + crowd.size));
        const FineSteps<Law, width> fine(job_.law, job_.motion, start, steps, tally.clamps);
        if (crowd.size > 0) {
            team_.delegate(std::max(crowd.size, crowded.size), [&](const Team& crew) {
                fine.move_crowd(crew, crowd, crowded, seats(), &job_.crowd[team_.number() * job_.crowd_bytes]);
            });
        }
        fine.move_couples(team_, couples);
        fine.move_singles(team_, singles);
    }

    /// The next place in a list that the team is making.
    VIVACE_INLINE int take(Counter name) const {
        return static_cast<int>(team_.add(job_.counters[team_.number()].of[name], 1) - ends_[name]);
    }
    template <class T> VIVACE_INLINE void append_if(bool wanted, Counter name, T* list, const T& item) const {
        if (team_.is_alone()) {  // these choices are too random for a CPU to predict
            std::uint32_t& counter = job_.counters[team_.number()].of[name];
            const std::uint32_t place = counter;
            list[place - ends_[name]] = item;
            counter = place + (wanted ? 1 : 0);
        } else if (wanted) {
            list[take(name)] = item;
        }
    }
    /// A list's length, after a barrier. Another must pass before the same counter is used again.
    VIVACE_INLINE int close(Counter name) {
        const std::uint32_t begin = ends_[name];
        ends_[name] = job_.counters[team_.number()].of[name];
        return static_cast<int>(ends_[name] - begin);
    }

    VIVACE_INLINE int top() const { return job_.levels - 1; }
    VIVACE_INLINE std::int64_t steps_of(int level) const { return std::int64_t{job_.span} << (2 * level); }
    VIVACE_INLINE Particle<Real>& particle(int id) const { return job_.motion.particles[id]; }
    VIVACE_INLINE Real reach_squared(int level, Pair pair) const {
        return job_.reach_squared[(level * job_.kinds + particle(pair.first).species) * job_.kinds +
                                  particle(pair.second).species];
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
    VIVACE_INLINE std::int32_t* seats() const { return members_of(job_.levels + 1) - group_.first; }
    VIVACE_INLINE Spot<Real>& before(int id) const {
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
