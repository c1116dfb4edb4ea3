#include "warpfit/Layout/Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace warpfit {

/// No GPU has a megabyte of shared memory in a block.
constexpr unsigned OffsetBits = 20;

Swizzle Swizzle::classic(unsigned RowBytes, unsigned GranuleBytes) {
  unsigned Row = llvm::Log2_32(RowBytes), Granule = llvm::Log2_32(GranuleBytes);
  return {{{.To = Granule, .From = Row, .Bits = Row - Granule}}};
}

uint32_t Swizzle::span() const {
  uint32_t Span = 1;
  for (const XorField &Field : Fields)
    Span = std::max(Span, 1U << (Field.To + Field.Bits));
  return Span;
}

bool Swizzle::isValid() const {
  auto InRange = [](const XorField &Field) {
    return Field.Bits > 0 && std::max(Field.To, Field.From) < OffsetBits &&
           Field.Bits <= OffsetBits - Field.To;
  };
  // Bits that are read are never flipped, so the map is its own inverse.
  auto ReadsFixedBits = [&](const XorField &Field) { return 1U << Field.From >= span(); };
  return llvm::all_of(Fields, InRange) && llvm::all_of(Fields, ReadsFixedBits);
}

uint32_t Swizzle::place(uint32_t Offset) const {
  uint32_t Flips = 0;
  for (const XorField &Field : Fields) {
    uint32_t Key = Offset >> Field.From;
    Flips ^= ((Mirrors ? 0 - (Key & 1) : Key) & ((1U << Field.Bits) - 1)) << Field.To;
  }
  return Offset ^ Flips;
}

uint32_t Swizzle::storage(uint32_t Bytes) const { return llvm::alignTo(Bytes, span()); }

bool Swizzle::keepsWhole(unsigned Bytes, unsigned /*Alignment*/) const {
  return llvm::all_of(Fields, [=](const XorField &Field) { return (1U << Field.To) % Bytes == 0; });
}

static std::string numbersOf(const Swizzle &Form) {
  auto Spell = [](const XorField &Field) {
    return llvm::formatv("{0}, {1}, {2}", Field.To, Field.From, Field.Bits).str();
  };
  return llvm::join(llvm::map_range(Form.Fields, Spell), ", ");
}

std::string Swizzle::spelling() const {
  if (Fields.empty())
    return "warpfit::Plain";
  return (Mirrors ? "warpfit::Mirror<" : "warpfit::Xor<") + numbersOf(*this) + ">";
}

std::string Swizzle::annotation() const {
  return (Mirrors ? "layout(mirror, " : "layout(xor, ") + numbersOf(*this) + ")";
}

} // namespace warpfit
