#include "Machine/Comparison.h"
#include "Machine/Matching.h"

#include "warpfit/Vet/Rounding.h"

#include <gtest/gtest.h>

using namespace warpfit;
using Symbols = std::vector<llvm::StringRef>;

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
  EXPECT_EQ(Kernels[0].Gpu.name(), "sm_90a");
  EXPECT_EQ(Kernels[0].LocalBytes, 24U);
  EXPECT_EQ(Kernels[0].SharedBytes, 8192U);
  EXPECT_EQ(Kernels[0].Registers, 94U);
  EXPECT_EQ(Kernels[1].Registers, 32U);
}

TEST(Resources, AreKnownByAllThatPtxasGoesBy) {
  auto Of = [](const std::string &Shared, const std::string &Bound, const std::string &Other) {
    return PtxModule(".target sm_90\n.shared .b8 s[" + Shared + "];\n.entry k()\n.maxntid " +
                     Bound + "\n{\nld.shared.u32 %r1, [s];\n}\n.entry other()\n{\n" + Other +
                     "\n}\n")
        .assemblyOf("k");
  };
  EXPECT_EQ(Of("64", "128", "ret;"), Of("64", "128", "trap;"));
  EXPECT_NE(Of("64", "128", "ret;"), Of("68", "128", "ret;"));
  EXPECT_NE(Of("64", "128", "ret;"), Of("64", "256", "ret;"));
}

TEST(Matching, NamesAgreeBetweenCompilers) {
  EXPECT_EQ(demangledName("_Z1kIfLi32EEvPT_"), "k<float, 32>");
  EXPECT_EQ(demangledName("_ZN32_GLOBAL__N__7d1c_4_a_cu_1234abcd1kEv"),
            demangledName("_ZN12_GLOBAL__N_11kEv"));
  EXPECT_EQ(demangledName("__nv_static_25__7d1c_4_a_cu_1234abcd__Z1kPf"), "k");
  EXPECT_EQ(demangledName("_ZL1kPf__intern__7d1c1234abcd"), "k");
  EXPECT_EQ(demangledName("plain"), "plain");
}

TEST(Matching, TellsOverloadsApart) {
  auto Matches = matchKernels({"_Z1kPf", "_Z1kPi"}, {"_Z1kPi", "_Z1kPf"});
  EXPECT_EQ(Matches, (std::vector<Symbols>{{"_Z1kPf"}, {"_Z1kPi"}}));
}

TEST(Matching, GroupsInstantiationsOnlyIfNvccHasNoMoreOfThem) {
  EXPECT_EQ(matchKernels({"_Z1kILi1EEvv"}, {"_Z1kILj1EEvv"}).front().size(), 1U);
  EXPECT_TRUE(matchKernels({"_Z1kILi1EEvv"}, {"_Z1kILj1EEvv", "_Z1kILj2EEvv"}).front().empty());
}

static Rounding roundingAfterFourLoads(const std::string &Arithmetic) {
  return roundingOf(PtxModule(".target sm_90\n.entry k(\n)\n{\n"
                              "\tld.global.f32 \t%f1, [%rd1];\n\tld.global.f32 \t%f2, [%rd2];\n"
                              "\tld.global.f32 \t%f3, [%rd3];\n\tld.global.f32 \t%f4, [%rd4];\n" +
                              Arithmetic + "\n}\n"),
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

TEST(Rounding, IgnoresLinesWhereTheDataflowAgrees) {
  auto WithProductOn = [](const std::string &Line) {
    return roundingAfterFourLoads("\t.loc\t1 " + Line + " 3\nmul.f32 %f5, %f3, %f4;\n" +
                                  "\t.loc\t1 9 3\nfma.rn.f32 %f6, %f1, %f2, %f5;");
  };
  EXPECT_EQ(WithProductOn("9"), WithProductOn("4"));
}

TEST(Rounding, HasNothingToCompareWithoutFusion) {
  EXPECT_EQ(roundingAfterFourLoads("mul.rn.f32 %f5, %f3, %f4;\nadd.rn.f32 %f6, %f1, %f5;"),
            roundingAfterFourLoads("mul.rn.f32 %f5, %f1, %f2;\nadd.rn.f32 %f6, %f5, %f3;"));
}

TEST(Rounding, SeesASwapAmongThePartsOfOneVector) {
  auto Fusing = [](const std::string &Arithmetic) {
    return roundingOf(PtxModule(".target sm_90\n.entry k(\n)\n{\n"
                                "\tld.global.v2.f32 \t{%f1, %f2}, [%rd1];\n" +
                                Arithmetic + "\n}\n"),
                      "k");
  };
  EXPECT_NE(Fusing("mul.f32 %f3, %f1, %f1;\nfma.rn.f32 %f4, %f2, %f2, %f3;"),
            Fusing("mul.f32 %f3, %f2, %f2;\nfma.rn.f32 %f4, %f1, %f1, %f3;"));
}

TEST(Rounding, IgnoresUnrolling) {
  EXPECT_EQ(
      roundingAfterFourLoads("fma.rn.f32 %f9, %f1, %f2, %f9;"),
      roundingAfterFourLoads("fma.rn.f32 %f5, %f1, %f2, %f9;\nfma.rn.f32 %f9, %f3, %f4, %f5;"));
}

TEST(Rounding, CoversCalleesThatAreNotInlined) {
  auto WithCallee = [](const std::string &Arithmetic) {
    return roundingOf(PtxModule(".target sm_90\n.func f()\n{\n" + Arithmetic +
                                "\n}\n.entry k()\n{\ncall.uni f, ();\n}\n"),
                      "k");
  };
  EXPECT_NE(WithCallee("fma.rn.f32 %f4, %f1, %f2, %f3;"),
            WithCallee("mul.f32 %f5, %f1, %f2;\nadd.f32 %f4, %f5, %f3;"));
}

/// On a kernel `k` that the proof has passed, given the entry and the report of its new build.
static std::string verdictOn(const std::string &Entry, bool HasReport, unsigned Gpu = 90) {
  auto PtxOf = [](const std::string &Name) {
    return PtxModule(".target sm_90\n.entry " + Name + "()\n{\nret;\n}\n");
  };
  PtxModule Old = PtxOf("k"), New = PtxOf(Entry);
  auto Assemble = [&](const PtxModule &Code, llvm::ArrayRef<llvm::StringRef> Entries) {
    Reports All;
    for (llvm::StringRef Each : HasReport || &Code == &Old ? Entries : Entries.take_front(0))
      All[{Each.str(), {Gpu}}] = {.Symbol = Each.str(), .Gpu = {Gpu}, .Registers = 32};
    return llvm::Expected<Reports>(All);
  };
  DeviceTarget Target{.Virtual = {Gpu}};
  Proof Proved = {{.Symbol = "k", .Name = "k", .Judged = Verdict::provedUnless(std::nullopt)}};
  llvm::Expected<Evidence> Found = compareBuilds(Proved, {Target, Old, New}, Assemble);
  std::optional<Refusal> Cause = Found ? (*Found)["k"].objection() : takeRefusal(Found.takeError());
  return Cause ? nameOf(Cause->Why).str() + ": " + Cause->Subject : "proved";
}

TEST(Comparison, WhatCannotBeCheckedIsUnknown) {
  EXPECT_EQ(verdictOn("k", true), "proved");
  EXPECT_EQ(verdictOn("k", false), "unknown: ptxas reports nothing on 'k' for sm_90");
  EXPECT_EQ(verdictOn("k", true, 990), "unknown: it does not know the limits of sm_990");
  EXPECT_TRUE(verdictOn("other", true).starts_with("unknown: "));
}
