#include "warpfit/Guide/KernelName.h"

#include <gtest/gtest.h>

using namespace warpfit;

static bool matches(llvm::StringRef Kernel, llvm::StringRef Other) {
  return !matchNames(KernelName(Kernel), KernelName(Other)).front().empty();
}

TEST(KernelName, SeesThroughSpellings) {
  EXPECT_TRUE(matches("_Z1kIKfLin3EEvPT_", "void k<const float, (int)-3>(T1 *)"));
  EXPECT_TRUE(matches("_ZN2ns1kIfEEvPT_", "k"));
  EXPECT_TRUE(matches("_ZL1kPf", "__nv_static_25__7d1c_4_a_cu_1234abcd__Z1kPf"));
}

TEST(KernelName, KeepsOtherKernelsApart) {
  EXPECT_FALSE(matches("_Z1kIKfEvPT_", "_Z1kIfEvPT_"));
  EXPECT_FALSE(matches("_Z1kPf", "_Z1kPd"));
  EXPECT_FALSE(matches("_Z1kPKf", "_Z1kPf"));
  EXPECT_FALSE(matches("_ZN1a1kEv", "_ZN1b1kEv"));
}
