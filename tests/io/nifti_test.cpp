#include "vivace/io/images/nifti.hpp"

#include <numeric>

#include "support.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;

TEST(Nifti, ReadsWhatOtherProgramsWrote) {
    VIVACE_NEEDS_SHARED();
    struct Sample {
        const char* name;
        Int3 cells;
        double sum;
        Vec3 origin;
    };
    for (const Sample& sample : {Sample{"anatomical.nii", {33, 41, 25}, 284166082, {{32, -40, -16}}},
                                 {"example_nifti2.nii.gz", {32, 20, 12}, 6926802, {{117.855, -35.723, -7.249}}},
                                 {"functional.nii", {17, 21, 3}, 77913290.4, {{32, -40, 0}}},
                                 {"standard.nii.gz", {4, 5, 7}, 7650, {}}}) {
        SCOPED_TRACE(sample.name);
        const Image scan = read_nifti(shared_folder() / "data/tumor" / (std::string("nibabel_") + sample.name));
        EXPECT_EQ(scan.cells, sample.cells);
        EXPECT_NEAR(std::accumulate(scan.values.begin(), scan.values.end(), 0.0), sample.sum, 1e-7 * sample.sum);
        EXPECT_LT(norm(scan.placement.origin - sample.origin), 1e-3);
        EXPECT_FALSE(scan.forms_disagree);
        EXPECT_FALSE(scan.other_spacing);
    }
}

TEST(Nifti, AnObliqueImageSurvivesARoundTrip) {
    const Scratch scratch;
    for (const double handedness : {1.0, -1.0}) {
        Image scan{{2, 3, 4},
                   {{{5, -6, 7}}, {Vec3{{-0.6, 0.8, 0}}, {{0, 0, 2}}, handedness * Vec3{{2.4, 1.8, 0}}}},
                   std::vector<float>(24)};
        std::iota(scan.values.begin(), scan.values.end(), 0.5F);
        write_nifti(scratch / "a.nii.gz", scan);
        const Image read = read_nifti(scratch / "a.nii.gz");
        EXPECT_EQ(read.values, scan.values);
        EXPECT_FALSE(read.forms_disagree);
        EXPECT_LT(norm(read.placement.index(scan.placement.world({{1, 2, 3}})) - Vec3{{1, 2, 3}}), 1e-6);
    }
}

TEST(Nifti, AShearedImageSplitsIntoAnUprightOneAndSurvivesARoundTrip) {
    const Scratch scratch;
    const Placement slanted{{{5, -6, 7}}, {Vec3{{-0.6, 0.8, 0}}, {{0.3, 0, 2}}, {{2.4, 1.1, 0.9}}}};
    const auto [upright, shear] = without_shear(slanted);
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(dot(upright.steps[axis], upright.steps[(axis + 1) % 3]), 0, 1e-14);
    EXPECT_LT(norm(upright.world(shear.center_of({1, 2, 3})) - slanted.center_of({1, 2, 3})), 1e-14);

    write_nifti(scratch / "a.nii.gz", {{2, 3, 4}, slanted, std::vector<float>(24)});
    const Image read = read_nifti(scratch / "a.nii.gz");
    EXPECT_LT(norm(read.placement.center_of({1, 2, 3}) - slanted.center_of({1, 2, 3})), 1e-5);
    Log log;
    warn_of_header(read, "a.nii.gz", log);
    EXPECT_THAT(log.warnings(), testing::IsEmpty());
}

TEST(Nifti, BrokenFilesAreRefused) {
    const Scratch scratch;
    write_nifti(scratch / "a.nii.gz",
                {{9, 9, 9}, {{}, {Vec3{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}, std::vector<float>(729)});
    const std::string bytes = read_file(scratch / "a.nii.gz");
    const auto complaint = [&](const std::string& content) {
        return message_of([&] { read_nifti(scratch.write("b.nii", content)); });
    };
    EXPECT_THAT(complaint(bytes.substr(0, bytes.size() - 12)), HasSubstr("truncated"));
    EXPECT_THAT(complaint(""), HasSubstr("truncated"));
    EXPECT_THAT(complaint(std::string(999, 'x')), HasSubstr("not a NIfTI image"));
}

}  // namespace
}  // namespace vivace::test
