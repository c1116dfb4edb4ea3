#include "warpfit/Nvcc/DeviceBuild.h"
#include "warpfit/Nvcc/Ptx.h"

#include <gtest/gtest.h>

using namespace warpfit;

TEST(Resources, ReadsEachEntryAndNotItsCallees) {
  std::vector<KernelResources> Kernels = parseResourceReport(R"(
ptxas info    : Compiling entry function '_Z1av' for 'sm_90a'
ptxas info    : Function properties for _Z1av
    16 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
ptxas info    : Used 94 registers, used 1 barriers, 8192 bytes smem
ptxas info    : Function properties for helper
    64 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'b' for 'sm_75'
ptxas info    : Used 32 registers, 360 bytes cmem[0]
)");
  ASSERT_EQ(Kernels.size(), 2U);
  EXPECT_EQ(Kernels[0].Architecture, 90U);
  EXPECT_EQ(Kernels[0].LocalBytes, 24U);
  EXPECT_EQ(Kernels[0].SharedBytes, 8192U);
  EXPECT_EQ(Kernels[0].maxThreads(), 640U);
  EXPECT_EQ(Kernels[1].maxThreads(), 1024U);
}

TEST(Resources, RegistersAndSharedMemoryLimitOccupancy) {
  KernelResources Kernel{.Architecture = 90, .Registers = 32};
  EXPECT_EQ(Kernel.blocksPerMultiprocessor(1024, 0), 2U);
  EXPECT_EQ(Kernel.blocksPerMultiprocessor(128, 48 * 1024), 4U);
  Kernel.Registers = 40;
  EXPECT_EQ(Kernel.blocksPerMultiprocessor(1024, 0), 1U);
}

TEST(Resources, NamesAgreeBetweenCompilers) {
  EXPECT_EQ(demangledName("_Z1kIfLi32EEvPT_"), "k<float, 32>");
  EXPECT_EQ(demangledName("_ZN32_GLOBAL__N__7d1c_4_a_cu_1234abcd1kEv"),
            demangledName("_ZN12_GLOBAL__N_11kEv"));
  EXPECT_EQ(demangledName("__nv_static_25__7d1c_4_a_cu_1234abcd__Z1kPf"), "k");
  EXPECT_EQ(demangledName("plain"), "plain");
}

static std::set<std::string> roundingAfterFourLoads(const std::string &Arithmetic) {
  return roundingOf({".entry k(\n)\n{\n"
                     "\tld.global.f32 \t%f1, [%rd1];\n\tld.global.f32 \t%f2, [%rd2];\n"
                     "\tld.global.f32 \t%f3, [%rd3];\n\tld.global.f32 \t%f4, [%rd4];\n" +
                     Arithmetic + "\n}\n"},
                    "k");
}

TEST(Rounding, TellsWhichOfTwoProductsIsFused) {
  auto First = roundingAfterFourLoads("mul.f32 %f5, %f3, %f4;\nfma.rn.f32 %f6, %f1, %f2, %f5;");
  EXPECT_EQ(First,
            roundingAfterFourLoads("mul.f32 %f8, %f4, %f3;\nfma.rn.f32 %f9, %f2, %f1, %f8;"));
  EXPECT_NE(First,
            roundingAfterFourLoads("mul.f32 %f5, %f1, %f2;\nfma.rn.f32 %f6, %f3, %f4, %f5;"));
  EXPECT_NE(First, roundingAfterFourLoads(
                       "mul.f32 %f5, %f3, %f4;\nmul.f32 %f6, %f1, %f2;\nadd.f32 %f7, %f6, %f5;"));
}

TEST(Rounding, IgnoresUnrolling) {
  EXPECT_EQ(
      roundingAfterFourLoads("fma.rn.f32 %f9, %f1, %f2, %f9;"),
      roundingAfterFourLoads("fma.rn.f32 %f5, %f1, %f2, %f9;\nfma.rn.f32 %f9, %f3, %f4, %f5;"));
}

TEST(Loops, AScanLoadsSharedMemoryAndHasNoBarrier) {
  std::map<unsigned, PtxLoop> Loops = loopsOf({std::string(R"(.entry k()
{
$L__outer:
  bar.sync 0;
$L__inner:
  ld.shared.f32 %f1, [%r1];
  add.s32 %r1, %r1, 4;
  .loc 1 12 3
  @%p1 bra $L__inner;
  .loc 1 10 3
  @%p2 bra $L__outer;
  .loc 1 20 3
  bra $L__end;
$L__end:
}
)")},
                                              "k");
  ASSERT_EQ(Loops.size(), 2U);
  EXPECT_TRUE(Loops[12].IsScan);
  EXPECT_EQ(Loops[12].Instructions, 3U);
  EXPECT_FALSE(Loops[10].IsScan);
}
