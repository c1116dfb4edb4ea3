#include "Outputs.h"

#include <gtest/gtest.h>

using namespace warpfit;

static std::string differenceOf(const std::vector<std::string> &Plain, const std::string &Output,
                                const char *Ignored = "^$") {
  return checkOutput(Plain, Output, llvm::Regex(Ignored)).Difference.value_or("same");
}

TEST(Outputs, LeavesOutOnlyTheValuesThatPlainRunsDifferIn) {
  std::vector<std::string> Plain = {"sum 1.5e3 after 12\n", "sum 1.5e3 after 9\n"};
  EXPECT_EQ(differenceOf(Plain, "sum 1.5e3 after    4\n"), "same");
  EXPECT_EQ(differenceOf(Plain, "sum -1.5e3 after 9\n"),
            "it has 'sum -1.5e3 after 9' for 'sum 1.5e3 after 12'");
}

TEST(Outputs, LeavesOutTimesThatPlainRunsAgreeOn) {
  std::vector<std::string> Plain(2, "(0.002) s, 3ms, 80 GB/s, time: 4, hash 9f\n");
  EXPECT_EQ(differenceOf(Plain, "(900) us, 1ms, 99 GB/s, time: 2, hash 9f\n"), "same");
  EXPECT_NE(differenceOf(Plain, "(0.002) s, 3ms, 80 GB/s, time: 4, hash 9e\n"), "same");
}

TEST(Outputs, LeavesOutTheClock) {
  std::vector<std::string> Plain(2, "09:19:48 sum:7\n");
  EXPECT_EQ(differenceOf(Plain, "10:02:03 sum:7\n"), "same");
  EXPECT_NE(differenceOf(Plain, "09:19:48 sum:8\n"), "same");
}

TEST(Outputs, LeavesOutAColumnThatMostlyVaries) {
  EXPECT_EQ(
      differenceOf({"a 1 5\na 2 6\na 3 7\n", "a 1 5\na 2 7\na 3 8\n"}, "a 1 2\na 2 2\na 3 2\n"),
      "same");
}

TEST(Outputs, SeesWordsLinesAndOrder) {
  std::vector<std::string> Plain(2, "1 2\n3 4\nPASS\n");
  EXPECT_EQ(differenceOf(Plain, "1 2\n3 4\nFAIL\n"), "it adds the line 'FAIL'");
  EXPECT_EQ(differenceOf(Plain, "1 2\nPASS\n"), "it has 1 lines like '1 2', and not 2");
  EXPECT_NE(differenceOf(Plain, "3 4\n1 2\nPASS\n"), "same");
  EXPECT_EQ(differenceOf(Plain, "PASS\n1 2\n3 4\n"), "same");
  EXPECT_EQ(differenceOf(Plain, "1 2\n3 4\nFAIL\n", "PASS|FAIL"), "same");
}

TEST(Outputs, ComparesBinaryFilesByWords) {
  auto File = [](char Stamp, char Result) { return Stamp + std::string(23, '\0') + Result; };
  std::vector<std::string> Plain = {File('a', 'x'), File('b', 'x')};
  EXPECT_EQ(differenceOf(Plain, File('c', 'x')), "same");
  EXPECT_EQ(differenceOf(Plain, File('a', 'y')), "it differs near byte 24");
  EXPECT_EQ(differenceOf(Plain, ""), "it has 0 bytes, and not 25");
}
