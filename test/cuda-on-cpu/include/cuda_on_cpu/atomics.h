// Fibers switch only when they wait, so every update is atomic as it is.
#pragma once

#include <type_traits>

namespace cuda_on_cpu {

/// Keeps an operand out of template argument deduction.
template <class Item> using Operand = std::remove_cv_t<Item>;

} // namespace cuda_on_cpu

template <class Item> Item atomicExch(Item *At, cuda_on_cpu::Operand<Item> Value) {
  Item Old = *At;
  *At = Value;
  return Old;
}

template <class Item>
Item atomicCAS(Item *At, cuda_on_cpu::Operand<Item> Expected, cuda_on_cpu::Operand<Item> Value) {
  return atomicExch(At, *At == Expected ? Value : *At);
}

#define CUDA_ON_CPU_ATOMIC(Name, Result)                                                           \
  template <class Item> Item Name(Item *At, cuda_on_cpu::Operand<Item> Value) {                    \
    return atomicExch(At, Result);                                                                 \
  }

CUDA_ON_CPU_ATOMIC(atomicAdd, *At + Value)
CUDA_ON_CPU_ATOMIC(atomicSub, *At - Value)
CUDA_ON_CPU_ATOMIC(atomicMin, Value < *At ? Value : *At)
CUDA_ON_CPU_ATOMIC(atomicMax, Value > *At ? Value : *At)
CUDA_ON_CPU_ATOMIC(atomicAnd, (*At) & Value)
CUDA_ON_CPU_ATOMIC(atomicOr, *At | Value)
CUDA_ON_CPU_ATOMIC(atomicXor, *At ^ Value)
CUDA_ON_CPU_ATOMIC(atomicInc, *At >= Value ? 0 : *At + 1)
CUDA_ON_CPU_ATOMIC(atomicDec, *At == 0 || *At > Value ? Value : *At - 1)

#undef CUDA_ON_CPU_ATOMIC
