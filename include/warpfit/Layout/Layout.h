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

#include "warpfit/Layout/Interleaving.h"
#include "warpfit/Layout/Padding.h"
#include "warpfit/Layout/Swizzle.h"

#include "llvm/Support/Error.h"

#include <variant>

namespace warpfit {

class Layout {
public:
  /// Every form of layout. docs/development.md says how to add one.
  using Forms = std::variant<Swizzle, Padding, Interleaving>;

  /// As declared.
  Layout() = default;
  template <LayoutForm Form> Layout(Form Given) : Own(std::move(Given)) {}

  /// From the arguments of `// warpfit: layout(...)`.
  static llvm::Expected<Layout> fromAnnotation(llvm::ArrayRef<llvm::StringRef> Arguments);
  /// From a C++ type, as `spelling` or a demangler writes it.
  static std::optional<Layout> fromSpelling(llvm::StringRef Type);

  bool isPlain() const { return *this == Layout(); }
  template <LayoutForm Form> const Form *as() const { return std::get_if<Form>(&Own); }
  /// The position of its form in `Forms`.
  size_t form() const { return Own.index(); }

  // `LayoutForm` explains these.
  const FormTraits &traits() const;
  bool isValid() const;
  uint32_t place(uint32_t Offset) const {
    return std::visit([=](const auto &Each) { return Each.place(Offset); }, Own);
  }
  uint32_t storage(uint32_t Bytes) const;
  bool keepsWhole(unsigned Bytes, unsigned Alignment) const {
    return std::visit([=](const auto &Each) { return Each.keepsWhole(Bytes, Alignment); }, Own);
  }
  std::optional<unsigned> pitch(unsigned RowBytes) const;
  Expense expense() const;
  unsigned family(unsigned Widest) const;

  /// The C++ type that stands for this layout in rewritten code.
  std::string spelling() const;
  /// What dictates this layout, after `// warpfit:`.
  std::string annotation() const;
  bool operator==(const Layout &) const = default;

private:
  Forms Own;
};

/// Calls `Visit` with a `std::type_identity` of each form.
template <class Visitor> void forEachForm(Visitor Visit) {
  [&]<class... Form>(std::type_identity<std::variant<Form...>>) {
    (Visit(std::type_identity<Form>()), ...);
  }(std::type_identity<Layout::Forms>());
}

} // namespace warpfit
