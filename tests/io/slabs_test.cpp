#include "vivace/io/slabs.hpp"

#include "support.hpp"

namespace vivace::test {
namespace {

std::vector<float> numbers_in(const Box& box) {
    std::vector<float> values;
    box.each([&](const Int3& p) { values.push_back(static_cast<float>(p[0] + 100 * p[1] + 10000 * p[2])); });
    return values;
}

TEST(Slabs, AreSmallAndMakeUpTheirBox) {
    for (const Box& box : {Box{{1, 2, 3}, {8, 7, 14}}, Box{{}, {9, 30, 1}}, Box{{}, {90, 1, 1}}}) {
        std::vector<float> joined(box.size());
        for (const Box& slab : slabs_of(box, 90)) {
            EXPECT_LE(slab.size(), 90);
            copy_overlap(slab, numbers_in(slab), box, joined);
        }
        EXPECT_EQ(joined, numbers_in(box));
    }
}

TEST(Slabs, AreThinnedAlsoWhereAPlaneIsSeveral) {
    EXPECT_EQ(thinned(numbers_in, {{}, {2000, 700, 3}}, {{{5, 1}, {699, 0}, {2}}}),
              (std::vector<float>{89905, 89901, 20005, 20001}));
}

}  // namespace
}  // namespace vivace::test
