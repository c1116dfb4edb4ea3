// What a call of an intrinsic, of the device library or of inline PTX does besides its accesses.
#pragma once

#include "warpfit/description.h"

#include "llvm/IR/InstrTypes.h"

#include <optional>

namespace warpfit {

/// What inline PTX may do besides computing its outputs.
enum class AssemblyEffect : uint8_t { None, Reads, Cooperates, Anything };

AssemblyEffect effectOfAssembly(const llvm::CallBase &Call);

/// Also true for calls that count as writes only so that the optimizer moves nothing across them.
bool leavesMemoryAlone(const llvm::CallBase &Call);

/// Whether a call's result is the same in every launch of one shape, given the same operands.
bool isRepeatable(const llvm::CallBase &Call);

/// Whether this is a fence for the device, the system or a cluster.
bool ordersMemoryBeyondBlock(const llvm::Instruction &Step);

/// Whether inline PTX loads in a way that is meant to see another agent's stores.
bool readsPastCaches(const llvm::CallBase &Call);

bool readsTexture(const llvm::CallBase &Call);

bool sleeps(const llvm::CallBase &Call);

bool readsActiveLanes(const llvm::CallBase &Call);

/// An atomic instruction, or an intrinsic for one with a scope.
bool isAtomicUpdate(const llvm::Instruction &Step);

/// Whether it is an atomic that gives the same result in any order of the threads.
bool isOrderless(const llvm::Instruction &Atomic);

/// `__syncthreads` and its kin, which wait for the whole block.
bool isBlockBarrier(const llvm::Instruction &Step);

/// Whether the callee is one of libdevice's, such as `__nv_sincosf`.
bool callsDeviceLibrary(const llvm::CallBase &Call);

struct HardwareId {
  enum class Kind : uint8_t { ThreadIndex, BlockIndex, BlockSize };

  Kind Is;
  /// 0 for x.
  unsigned Dimension;
};

/// The part of `threadIdx`, `blockIdx` or `blockDim` that a value is.
std::optional<HardwareId> hardwareIdOf(const llvm::Value &Read);

/// The smallest set of threads that can do another's work, if that includes this call as it is.
protocol::Mobility mobilityOf(const llvm::CallBase &Call);

} // namespace warpfit
