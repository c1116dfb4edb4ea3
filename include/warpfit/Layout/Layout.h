// A layout says where each byte of a shared array lies. Take four rows of four words, and
// pretend that there are four banks:
//
//        as declared        Xor<2, 4, 2>         Pad<16, 4>
//   bank  0  1  2  3         0  1  2  3          0  1  2  3
//        a0 a1 a2 a3        a0 a1 a2 a3         a0 a1 a2 a3
//        b0 b1 b2 b3        b1 b0 b3 b2         -- b0 b1 b2
//        c0 c1 c2 c3        c2 c3 c0 c1         b3 -- c0 c1
//        d0 d1 d2 d3        d3 d2 d1 d0         c2 c3 -- d0
//                                               d1 d2 d3
//
// As declared, the column a0 b0 c0 d0 lies in one bank. `Xor<2, 4, 2>` flips the two offset bits
// at bit 2 (the column) by the two at bit 4 (the row). `Pad<16, 4>` leaves 4 bytes free after
// every 16. Both spread the column over all banks.
//
// The types of the same names in runtime/include/warpfit/layouts.h compute these maps in kernels.
#pragma once

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <string>
#include <variant>

namespace warpfit {

/// Flips `Bits` bits of an offset, starting at bit `To`, by those that start at bit `From`.
struct XorField {
  unsigned To = 0;
  unsigned From = 0;
  unsigned Bits = 0;

  bool operator==(const XorField &) const = default;
};

/// Without fields, it is the layout as declared.
struct Swizzle {
  llvm::SmallVector<XorField, 2> Fields;
  /// The one bit at `From` flips all bits of the one field, so every other line lies backwards.
  /// That serves the partners of a sorting network or an FFT at every distance.
  bool Mirrors = false;

  /// Granule column ^ row, modulo the granules in a row. Both sizes are powers of two.
  static Swizzle classic(unsigned RowBytes, unsigned GranuleBytes);

  /// Bytes never leave the aligned span of this size that they lie in.
  uint32_t span() const;

  bool isValid() const;
  uint32_t place(uint32_t Offset) const;
  uint32_t storage(uint32_t Bytes) const;
  bool keepsWhole(unsigned Bytes, unsigned Alignment) const;
  std::string spelling() const;
  std::string annotation() const;
  bool operator==(const Swizzle &) const = default;
};

struct Padding {
  unsigned Every = 0;
  unsigned By = 0;

  bool isValid() const { return Every > 0 && By > 0; }
  uint32_t place(uint32_t Offset) const { return Offset + (Offset / Every * By); }
  uint32_t storage(uint32_t Bytes) const { return place(Bytes - 1) + 1; }
  bool keepsWhole(unsigned Bytes, unsigned Alignment) const;
  std::string spelling() const;
  std::string annotation() const;
  bool operator==(const Padding &) const = default;
};

class Layout {
public:
  Layout() = default;
  Layout(Swizzle Form) : Form(std::move(Form)) {}
  Layout(Padding Form) : Form(Form) {}

  const Swizzle *swizzle() const { return std::get_if<Swizzle>(&Form); }
  const Padding *padding() const { return std::get_if<Padding>(&Form); }
  bool isPlain() const { return *this == Layout(); }

  /// Whether no two bytes get the same place.
  bool isValid() const {
    return std::visit([](const auto &Each) { return Each.isValid(); }, Form);
  }
  uint32_t place(uint32_t Offset) const {
    return std::visit([=](const auto &Each) { return Each.place(Offset); }, Form);
  }
  /// The room that an array of `Bytes` bytes needs.
  uint32_t storage(uint32_t Bytes) const {
    return std::visit([=](const auto &Each) { return Each.storage(Bytes); }, Form);
  }
  /// Whether objects of this size, laid end to end, each stay in one piece and aligned.
  bool keepsWhole(unsigned Bytes, unsigned Alignment) const {
    return std::visit([=](const auto &Each) { return Each.keepsWhole(Bytes, Alignment); }, Form);
  }
  /// The C++ type that stands for this layout in rewritten code.
  std::string spelling() const {
    return std::visit([](const auto &Each) { return Each.spelling(); }, Form);
  }
  /// What dictates this layout, after `// warpfit:`.
  std::string annotation() const {
    return std::visit([](const auto &Each) { return Each.annotation(); }, Form);
  }
  bool operator==(const Layout &) const = default;

private:
  std::variant<Swizzle, Padding> Form;
};

} // namespace warpfit
