#include "launch/Description.h"

#include <gtest/gtest.h>

using namespace warpfit;

TEST(Description, MovesTheFieldsAfterAClosureThatHasGrown) {
  const protocol::Argument Arguments[] = {{nullptr, 48}, {nullptr, 40}};
  runtime::Description Read("tail 0.24.16; gather 0.16.8 0.32.8; shaping 0.24.4 1.32.4", Arguments);
  EXPECT_EQ(Read.Pointers[0].At.Offset, 16U);
  EXPECT_EQ(Read.Pointers[1].At.Offset, 40U);
  EXPECT_EQ(Read.Shaping, (std::vector<protocol::Field>{{0, 32, 4}, {1, 32, 4}}));
}
