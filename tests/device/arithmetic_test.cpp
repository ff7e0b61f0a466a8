#include "device/arithmetic.hpp"

#include <random>

#include "support.hpp"
#include "vivace/core/exact_sum.hpp"
#include "vivace/device/buffer.hpp"

namespace vivace::test {
namespace {

/// Of both signs and many magnitudes; a count that is no multiple of a batch.
template <class Real> std::vector<Real> spread(double largest) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> share(-1, 1);
    std::vector<Real> values(20011);
    for (Real& x : values) x = static_cast<Real>(largest * std::pow(share(generator), 5));
    return values;
}

class Arithmetic : public BackendTest {
protected:
    template <class Real> std::vector<Real> applied(Function function, const std::vector<Real>& inputs) {
        Buffer<Real> values(device(), inputs);
        for_each(device(), values.size(), Apply<Real>{function, values.view()});
        return values.download();
    }

    template <class Real> void expect_exact_and_accurate(double largest) {
        const auto check = [&](Function function, const std::vector<Real>& x, auto ours, auto exact) {
            const std::vector<Real> y = applied(function, x);
            for (std::size_t i = 0; i < x.size(); ++i) {
                ASSERT_EQ(y[i], ours(x[i])) << x[i];
                const long double truth = exact(static_cast<long double>(x[i]));
                const long double ulp =
                    std::ldexp(static_cast<long double>(std::numeric_limits<Real>::epsilon()), std::ilogb(truth));
                ASSERT_LE(std::abs(y[i] - truth), 2 * ulp) << x[i];
            }
        };
        const std::vector<Real> x = spread<Real>(largest);
        check(
            Function::exp, x, [](Real a) { return math::exp(a); }, [](long double a) { return std::exp(a); });
        check(
            Function::expm1, x, [](Real a) { return math::expm1(a); }, [](long double a) { return std::expm1(a); });
        std::vector<Real> positive = applied(Function::exp, x);
        for (const Real power : {0.5, 1.0, 2.0, 1024.0})
            positive.insert(positive.end(), {std::nextafter(power, Real(0)), std::nextafter(power, Real(2e3))});
        check(
            Function::log, positive, [](Real a) { return math::log(a); }, [](long double a) { return std::log(a); });
        check(
            Function::reciprocal, positive, [](Real a) { return 1 / a; }, [](long double a) { return 1 / a; });
    }
};

TEST_P(Arithmetic, FunctionsHaveTheScalarBitsAndAreWithinTwoUlp) {
    expect_exact_and_accurate<float>(80);
    expect_exact_and_accurate<double>(700);
}

TEST_P(Arithmetic, RandomNumbersDependOnlyOnTheirCounter) {
    for (const std::size_t count : {0, 1, 17, 1025}) {
        std::vector<float> ids(count);
        std::iota(ids.begin(), ids.end(), 0.0F);
        const std::vector<float> drawn = applied(Function::uniform, ids);
        for (std::uint32_t id = 0; id < count; ++id)
            ASSERT_EQ(drawn[id], uniform<float>(philox(7, std::array{id, id + 1, id + 2, id + 3})[0]));
    }
}

VIVACE_ON_EVERY_BACKEND(Arithmetic);

TEST(Math, HandlesTheEndsOfItsRange) {
    EXPECT_TRUE(std::isnormal(math::exp(-1e30F)) && std::isnormal(math::exp(1e300)));
    EXPECT_TRUE(std::isnan(math::exp(std::nan(""))) && std::isnan(math::log(-1.0)));
    EXPECT_EQ(math::pow(0.0, 2.5), 0);
    EXPECT_NEAR(math::pow(2.0, 10.0), 1024, 1e-11);
}

TEST(Philox, GivesThePublishedAnswers) {
    using Words = std::array<std::uint32_t, 4>;
    EXPECT_EQ(philox(0, Words{}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(philox(0x299f31d0a4093822, Words{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}),
              (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(ExactSum, LosesNothingToCancellationOrOrder) {
    std::vector<double> terms = spread<double>(1e12);
    const auto total = [&] {
        return parallel_sum(Device::cpu(2), terms.size(), [&](std::size_t i) { return ExactSum(terms[i]); }).value();
    };
    const double forward = total();
    std::ranges::reverse(terms);
    EXPECT_EQ(total(), forward);
    terms = {1e15, 0x1p-40, -1e15};
    EXPECT_EQ(total(), 0x1p-40);
    terms.push_back(std::numeric_limits<double>::infinity());
    EXPECT_TRUE(std::isnan(total()));
}

}  // namespace
}  // namespace vivace::test
