#include "warpfit/Gpu/Assembly.h"

#include <gtest/gtest.h>

using namespace warpfit;

static std::string describe(llvm::StringRef Text) {
  std::optional<AssemblyAccess> Access = sharedAccessIn(Text);
  return Access ? "$" + std::to_string(Access->Operand) + ": " + std::to_string(Access->Lanes) +
                      " x " + std::to_string(Access->Bytes)
                : "unknown";
}

TEST(Assembly, FindsTheAddressAndTheWidth) {
  EXPECT_EQ(describe("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {$0, $1}, [$2];"),
            "$2: 16 x 16");
  EXPECT_EQ(describe("cp.async.ca.shared.global [$0], [$1], 8;"), "$0: 32 x 8");
  EXPECT_EQ(describe("{ .reg .pred p; setp.ne.b32 p, $0, 0; @p st.shared.v2.f32 [$1], {$2, $3}; }"),
            "$1: 32 x 8");
}

TEST(Assembly, TakesOnlyPlainLoadsForHinted) {
  HintedLoad Pair = hintedLoadIn("ld.global.cg.v2.f32 {$0,$1}, [$2];").value_or(HintedLoad());
  EXPECT_EQ(std::tuple(Pair.Operand, Pair.Parts, Pair.PartBits), std::tuple(2U, 2U, 32U));
  EXPECT_TRUE(hintedLoadIn("ld.global.cs.s32 $0, [$1];"));
  EXPECT_FALSE(hintedLoadIn("ld.volatile.global.s32 $0, [$1];"));
  EXPECT_FALSE(hintedLoadIn("ld.global.acquire.gpu.s32 $0, [$1];"));
  EXPECT_FALSE(hintedLoadIn("ld.global.cs.s32 $0, [$1+4];"));
  EXPECT_FALSE(hintedLoadIn("ld.global.cs.s32 $0, [$1]; st.global.s32 [$1], 0;"));
}

TEST(Assembly, DoesNotGuess) {
  EXPECT_EQ(describe("ld.shared.f32 $0, [$1+16];"), "unknown");
  EXPECT_EQ(describe("ld.shared.f32 $0, [$2]; ld.shared.f32 $1, [$2+4];"), "unknown");
  EXPECT_EQ(describe("ld.global.f32 $0, [$1];"), "unknown");
  EXPECT_TRUE(convertsAddress("{ .reg .u64 a; cvta.to.shared.u64 a, $1; cvt.u32.u64 $0, a; }"));
  EXPECT_FALSE(convertsAddress("{ .reg .u64 a; cvta.to.shared.u64 a, $1; add.u64 $0, a, 4; }"));
}
