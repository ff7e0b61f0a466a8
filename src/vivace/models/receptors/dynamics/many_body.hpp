#pragma once

// The near particles that are not in isolated pairs form the many-body group, which may be of any size. Each step reads
// all places from one array, and adds its moves to another. They are integers, so pairs and particles may come in any
// order, and one barrier a step is enough.

#include "vivace/models/receptors/dynamics/fine_span.hpp"

namespace vivace::receptors {

template <class Law, int N> class ManyBodyGroup {
public:
    using Real = typename Law::Real;

    static constexpr std::size_t bytes(std::size_t members, std::size_t pairs) {
        return (members + N - 1) / N * (2 * N * sizeof(Coordinates) + sizeof(Member)) +
               (pairs + N - 1) / N * sizeof(PairBatch);
    }

    VIVACE_INLINE ManyBodyGroup(const FineSpan<Law>& span, List<std::int32_t> ids, List<Pair> pairs, std::byte* room)
        : span_(span),
          ids_(ids),
          pairs_(pairs),
          now_(reinterpret_cast<Coordinates*>(room)),
          next_(now_ + ids.batches<N>() * N),
          members_(reinterpret_cast<Member*>(next_ + ids.batches<N>() * N)),
          pair_batches_(reinterpret_cast<PairBatch*>(members_ + ids.batches<N>())) {}

    /// `slot_of` gives each particle's place in the list of them.
    template <class Team> VIVACE_INLINE void move(const Team& team, const std::int32_t* slot_of) {
        const Motion<Real>& motion = span_.motion;
        team.each(ids_.batches<N>(), [&](int batch) {
            Member& member = members_[batch];
            member = motion.begin_span(ids_of<N>(ids_, batch), span_.start);
            for (int lane = 0; lane < N; ++lane) {
                now_[batch * N + lane] =
                    next_[batch * N + lane] = {member.pose.x[lane], member.pose.y[lane], member.pose.angle[lane]};
            }
        });
        team.each(pairs_.batches<N>(), [&](int batch) {
            const auto ends = ends_of<N>(pairs_, batch);
            pair_batches_[batch].pair.load(span_, ends, pairs_.lanes<N>(batch));
            VIVACE_UNROLL
            for (int end = 0; end < 2; ++end) pair_batches_[batch].slots[end] = lanes_of(fetch(slot_of, ends[end]));
        });
        team.sync();
        for (int step = 0; step < span_.steps; ++step) {
            add_random_moves(team, step);
            add_drifts(team);
            team.sync();
            Coordinates* const past = now_;
            now_ = next_;
            next_ = past;
        }
        team.each(ids_.batches<N>(), [&](int batch) {
            motion.write({read(own_slots(batch)), members_[batch].last_noise}, ids_of<N>(ids_, batch),
                         ids_.lanes<N>(batch));
        });
    }

private:
    /// It may lie beyond a wall, and is mirrored by whoever reads it.
    struct alignas(4 * sizeof(Word<Real>)) Coordinates {
        Word<Real> x, y;
        std::uint32_t angle;
    };
    static constexpr bool in_word4 = sizeof(Coordinates) == sizeof(Word4);
    using Slots = std::array<std::int32_t, N>;

    // In float these two have an odd number of words, so a warp's reads of shared memory do not collide.
    using Member = SteppingParticles<Real, N>;  ///< whose pose is what its slot in `next_` still holds
    struct PairBatch {
        PairConstants<Law, N> pair;
        std::array<Slots, 2> slots;
    };

    VIVACE_INLINE static Slots own_slots(int batch) { return lanes_of(lane_numbers<N>() + batch * N); }

    VIVACE_INLINE FixedPose<Real, N> read(const Slots& slots) const {
        if constexpr (in_word4) {
            const auto words = gather_word4<N>(View(reinterpret_cast<const Word4*>(now_)), slots.data());
            return {words[0], words[1], words[2]};
        } else {
            return {by_lane<Word<Real>, N>([&](int lane) { return now_[slots[lane]].x; }),
                    by_lane<Word<Real>, N>([&](int lane) { return now_[slots[lane]].y; }),
                    by_lane<std::uint32_t, N>([&](int lane) { return now_[slots[lane]].angle; })};
        }
    }

    template <class Team>
    VIVACE_INLINE void add(const Team& team, const Slots& slots, const FixedPose<Real, N>& by) const {
        if constexpr (in_word4 && N > 1) {
            if (team.is_alone())
                return add_to_word4<N>(View(reinterpret_cast<Word4*>(next_)), slots.data(), {by.x, by.y, by.angle, 0});
        }
        for (int lane = 0; lane < N; ++lane) {
            Coordinates& target = next_[slots[lane]];
            team.add(target.x, by.x[lane]);
            team.add(target.y, by.y[lane]);
            team.add(target.angle, by.angle[lane]);
        }
    }

    template <class Team> VIVACE_INLINE void add_random_moves(const Team& team, int step) const {
        const Motion<Real> motion = span_.motion;  // a copy, which no store can alias
        team.each(ids_.batches<N>(), [&](int batch) {
            Member& member = members_[batch];
            const Slots slots = own_slots(batch);
            const FixedPose<Real, N> pose = read(slots);
            add(team, slots,
                motion.box.inside(pose) + motion.template random_move<Law::noise_bits>(member, step) - member.pose);
            member.pose = pose;
        });
    }

    template <class Team> VIVACE_INLINE void add_drifts(const Team& team) const {
        struct Contact {
            Separation<Real, N> apart;
            std::array<Angles<N>, 2> angle;
            typename PairConstants<Law, N>::Orientation orientation;
            Forces<Real, N> forces;
        };
        const SimulationBox<Real> box = span_.motion.box;
        in_stages<Contact, N>(team, pairs_.batches<N>(), [&](const auto& stage) {
            stage([&](Contact& contact, int batch) {
                const FixedPose<Real, N> a = box.inside(read(pair_batches_[batch].slots[0]));
                const FixedPose<Real, N> b = box.inside(read(pair_batches_[batch].slots[1]));
                contact.angle = {a.angle, b.angle};
                contact.apart.measure(box.between(a.x, b.x, 0), box.between(a.y, b.y, 1));
            });
            stage([&](Contact& contact, int) { contact.apart.find_direction(); });
            stage([&](Contact& contact, int batch) {
                const auto& constants = pair_batches_[batch].pair.constants;
                span_.law.orient(contact.orientation, constants, contact.apart, contact.angle[0], contact.angle[1]);
            });
            stage([&](Contact& contact, int batch) {
                pair_batches_[batch].pair.find_forces(contact.forces, span_, contact.apart, contact.orientation);
            });
            stage([&](const Contact& contact, int batch) {
                const auto& [apart, angle, orientation, forces] = contact;
                const PairBatch& pairs = pair_batches_[batch];
                VIVACE_UNROLL
                for (int end = 0; end < 2; ++end) {
                    const auto along = forces.along[end] * pairs.pair.mobility[end];
                    const auto across = (end == 0 ? forces.across : -forces.across) * pairs.pair.mobility[end];
                    add(team, pairs.slots[end],
                        box.move(Law::is_gradient ? multiply_add(-across, apart.y, along * apart.x) : along * apart.x,
                                 Law::is_gradient ? multiply_add(across, apart.x, along * apart.y) : along * apart.y,
                                 forces.torque[end] * pairs.pair.rotational_mobility[end]));
                }
            });
        });
    }

    const FineSpan<Law>& span_;
    List<std::int32_t> ids_;
    List<Pair> pairs_;
    Coordinates *now_, *next_;
    Member* members_;
    PairBatch* pair_batches_;
};

}  // namespace vivace::receptors
