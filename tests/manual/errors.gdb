# Prints what the C++ tests compare, also where they pass, for docs/verification.md. The registers are x86-64's.
#   gdb -batch -readnever -x tests/manual/errors.gdb --args build/vivace-tests --gtest_filter='*CardiacCell*'

# EXPECT_NEAR
dprintf testing::internal::DoubleNearPredFormat, "%.10g, expected %.10g, off by %.2g of %.2g: %s\n", $xmm0.v2_double[0], $xmm1.v2_double[0], $xmm0.v2_double[0] - $xmm1.v2_double[0], $xmm2.v2_double[0], $rsi
# EXPECT_LT on doubles; gdb finds this template only by its mangled name
dprintf _ZN7testing8internal11CmpHelperLTIddEENS_15AssertionResultEPKcS4_RKT_RKT0_, "%.4g, below %.4g: %s\n", *(double*)$rcx, *(double*)$r8, $rsi
# Pointwise(DoubleNear), whose matcher holds the value found, and the bound
dprintf testing::internal::FloatingEqMatcher<double>::Impl<double>::MatchAndExplain, "%.10g, expected %.10g, off by %.2g of %.2g: an element\n", ((double*)$rdi)[1], $xmm0.v2_double[0], ((double*)$rdi)[1] - $xmm0.v2_double[0], ((double*)$rdi)[3]
run
