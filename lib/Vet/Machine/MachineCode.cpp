#include "MachineCode.h"

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"

namespace warpfit {

/// The fields of LDS, as cuobjdump shows them. If they change, no load is found and none is judged.
constexpr size_t InstructionBytes = 16;
constexpr uint64_t SharedLoadOpcode = 0x984;
constexpr uint64_t NeverPredicate = 0xf;
constexpr unsigned BytesBySizeField[] = {1, 1, 2, 2, 4, 8, 16, 16};

static double loadsPerByte(llvm::StringRef Code) {
  double Loads = 0, Bytes = 0;
  for (; Code.size() >= InstructionBytes; Code = Code.drop_front(InstructionBytes)) {
    uint64_t Low = llvm::support::endian::read64le(Code.data());
    uint64_t High = llvm::support::endian::read64le(Code.data() + sizeof(Low));
    if ((Low & 0xfff) == SharedLoadOpcode && (Low >> 12 & 0xf) != NeverPredicate) {
      ++Loads;
      Bytes += BytesBySizeField[High >> 9 & 7];
    }
  }
  return Bytes == 0 ? 0 : Loads / Bytes;
}

llvm::Error readMachineCode(llvm::StringRef Cubin, std::vector<KernelResources> &Kernels) {
  auto Object = llvm::object::ObjectFile::createObjectFile({Cubin, "cubin"});
  if (!Object)
    return Object.takeError();
  for (const llvm::object::SectionRef &Section : (*Object)->sections()) {
    llvm::StringRef Name = llvm::expectedToOptional(Section.getName()).value_or("");
    if (!Name.consume_front(".text."))
      continue;
    double Loads = loadsPerByte(llvm::expectedToOptional(Section.getContents()).value_or(""));
    for (KernelResources &Kernel : Kernels)
      if (Kernel.Symbol == Name) {
        Kernel.LoadsPerByte = Loads;
        Kernel.CodeBytes = Section.getSize();
      }
  }
  return llvm::Error::success();
}

} // namespace warpfit
