# Prints every EXPECT_NEAR of the C++ tests, also those that pass, for docs/verification.md. For x86-64.
#   gdb -batch -x tests/manual/errors.gdb --args build/vivace-tests --gtest_filter='*Cardiac*-*Slow*'
dprintf testing::internal::DoubleNearPredFormat, "%.10g, expected %.10g, off by %.2g of %.2g: %s\n", $xmm0.v2_double[0], $xmm1.v2_double[0], $xmm0.v2_double[0] - $xmm1.v2_double[0], $xmm2.v2_double[0], $rsi
run
