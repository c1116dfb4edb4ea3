// `share`: clusters threads into blocks. Each block loads the pieces that hold its elements once, from
// the repositioned array into shared memory, and its threads read them there through 16-bit slots.
// A piece is the fewest neighbouring elements that fill whole 16-byte vectors.
#include "device/ForEach.h"
#include "plan/Strategy.h"

#include <algorithm>
#include <numeric>

namespace warpfit::runtime {
namespace {

/// Neighbouring pieces get neighbouring cells, so that a block's loads touch few segments.
constexpr unsigned RunCells = 8;
constexpr unsigned ChunkCells = 32;
constexpr unsigned MaxProbes = 32;
constexpr unsigned VectorBytes = sizeof(uint4);
/// One block in so many may be left unserved, rather than make all blocks take its shared memory.
constexpr size_t BlocksPerOutlier = 1000;
/// A scattered read of shared memory, in the bytes that could stream meanwhile, for each of its own.
constexpr double SharedRead = 0.6;
/// What a thread loses while its block waits for the staging, in the same units.
constexpr double Wait = 20;
/// The blocks that load each element.
constexpr double Refetches = 5;

WARPFIT_INLINE unsigned countBits(uint32_t Bits) {
#ifdef __CUDA_ARCH__
  return __popc(Bits);
#else
  return __builtin_popcount(Bits);
#endif
}

/// A hash set of pieces for each block. Its full cells, in order, are what the block stages.
struct Sets {
  uint32_t *Cells;
  unsigned CellsPerBlock;
  /// For each chunk of cells: which are full, and how many are before it.
  uint32_t *Masks;
  uint32_t *Before;
  unsigned PerPiece;

  /// Returns the cell, or a gap if the set is too full.
  WARPFIT_INLINE uint32_t insert(size_t Block, uint32_t Piece) const {
    uint32_t Hash = Piece / RunCells;
    for (unsigned Probe = 0; Probe < MaxProbes; ++Probe) {
      Hash = scramble(Hash + 1);
      auto Cell = uint32_t(((uint64_t(Hash) * (CellsPerBlock / RunCells) >> 32) * RunCells) +
                           (Piece % RunCells));
      uint32_t Old = claim(Cells + (Block * CellsPerBlock) + Cell, Gap, Piece);
      if (Old == Gap || Old == Piece)
        return Cell;
    }
    return Gap;
  }

  WARPFIT_INLINE uint32_t rank(size_t Block, uint32_t Cell) const {
    size_t Chunk = ((Block * CellsPerBlock) + Cell) / ChunkCells;
    return Before[Chunk] + countBits(Masks[Chunk] & ((1U << Cell % ChunkCells) - 1));
  }
};

/// Puts each slot's cell in the place of its piece.
void insertAll(const Sets &Table, const List &Slots, const Geometry &Shape, uint8_t *Unserved,
               Workspace &Work) {
  ListView Items = Slots.view(Shape);
  unsigned BlockThreads = Shape.BlockThreads;
  forEach(
      Work.Stream, Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
        size_t Block = Thread / BlockThreads;
        bool Fits = Unserved[Block] == 0;
        Items.forItems(Thread, [&](uint32_t &Item) {
          uint32_t Cell = Fits ? Table.insert(Block, Item / Table.PerPiece) : Gap;
          Fits = Cell != Gap;
          Item = Fits ? (Cell * Table.PerPiece) + (Item % Table.PerPiece) : Gap;
        });
        if (!Fits)
          Unserved[Block] = 1;
      });
}

/// Block b stages items `Starts[b]` to `Starts[b + 1]` of the list.
struct Pieces {
  Words Starts, List;
  unsigned Elements = 1;
  /// How many a block has room for.
  unsigned Room = 0;
};

void listPieces(const Sets &Table, const Words &Before, Pieces &Source, size_t Blocks,
                Workspace &Work) {
  size_t Chunks = Before.size() - 1;
  forEach(
      Work.Stream, Chunks, WARPFIT_LAMBDA(size_t Chunk) {
        uint32_t Mask = 0;
        for (unsigned Cell = 0; Cell < ChunkCells; ++Cell)
          Mask |= uint32_t(Table.Cells[(Chunk * ChunkCells) + Cell] != Gap) << Cell;
        Table.Masks[Chunk] = Mask;
        Table.Before[Chunk] = countBits(Mask);
      });
  Source.List = Words(Work.prefixSums(Before, Chunks));
  Source.Starts = Words(Blocks + 1);
  uint32_t *Picks = Source.List.data(), *Starts = Source.Starts.data();
  forEach(
      Work.Stream, Chunks * ChunkCells, WARPFIT_LAMBDA(size_t Cell) {
        if (Table.Cells[Cell] != Gap)
          Picks[Table.rank(0, Cell)] = Table.Cells[Cell];
      });
  forEach(
      Work.Stream, Blocks + 1, WARPFIT_LAMBDA(size_t Block) {
        Starts[Block] = Table.Before[Block * Table.CellsPerBlock / ChunkCells];
      });
}

void narrow(const Sets &Table, SitePlan &Site, const Geometry &Shape, Workspace &Work) {
  Site.NarrowSlots = Buffer<uint16_t>(Site.Slots.Positions);
  ListView Cells = Site.Slots.view(Shape);
  uint16_t *Narrow = Site.NarrowSlots.data();
  unsigned BlockThreads = Shape.BlockThreads;
  forEach(
      Work.Stream, Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
        size_t Block = Thread / BlockThreads;
        uint32_t First = Table.rank(Block, 0);
        Cells.forItems(Thread, [&](const uint32_t &Item) {
          Narrow[&Item - Cells.Items] =
              ((Table.rank(Block, Item / Table.PerPiece) - First) * Table.PerPiece) +
              (Item % Table.PerPiece);
        });
      });
  Site.Slots.Items = {};
}

Pieces stage(const Reads &Lists, unsigned Number, size_t Capacity, Plan &Made, Workspace &Work) {
  const Geometry &Shape = Lists.Shape;
  const std::vector<unsigned> &Sites = Lists.Arrays[Number].Sites;
  Pieces Source;
  for (unsigned Each : Lists.withTwins(Number))
    Source.Elements = std::max(
        Source.Elements, VectorBytes / std::gcd(VectorBytes, Lists.Arrays[Each].ElementBytes));
  size_t MostReads = 0;
  for (unsigned Site : Sites)
    MostReads += size_t(Lists.Sites[Site].PerWarp) * Shape.BlockThreads;
  size_t Chunks = (std::min(MostReads, Capacity / Source.Elements) * 3 / 2 / ChunkCells) + 2;
  if (Chunks * ChunkCells * Shape.blocks() >= MaxPositions)
    throw std::runtime_error("the blocks read too many elements to stage them");

  Words Cells = Work.gaps(Chunks * ChunkCells * Shape.blocks());
  Words Masks(Chunks * Shape.blocks()), Before(Masks.size() + 1);
  Sets Table{Cells.data(), unsigned(Chunks * ChunkCells), Masks.data(), Before.data(),
             Source.Elements};
  for (unsigned Site : Sites)
    insertAll(Table, Made.Sites[Site].Slots, Shape, Made.Unserved.data(), Work);
  listPieces(Table, Before, Source, Shape.blocks(), Work);
  for (unsigned Site : Sites)
    narrow(Table, Made.Sites[Site], Shape, Work);
  return Source;
}

/// Returns the pieces that a block has room for, and marks the blocks that have more.
size_t roomFor(const Pieces &Source, size_t Capacity, std::vector<uint8_t> &Unserved,
               Workspace &Work) {
  std::vector<uint32_t> Starts = Source.Starts.download(Work.Stream), Counts;
  for (size_t Block = 0; Block < Unserved.size(); ++Block)
    Counts.push_back(Starts[Block + 1] - Starts[Block]);
  auto Largest = Counts.end() - 1 - std::ptrdiff_t(Counts.size() / BlocksPerOutlier);
  std::nth_element(Counts.begin(), Largest, Counts.end());
  size_t Room = std::min<size_t>(*Largest, Capacity / Source.Elements);
  for (size_t Block = 0; Block < Unserved.size(); ++Block)
    Unserved[Block] |= Starts[Block + 1] - Starts[Block] > Room ? 1 : 0;
  return Room;
}

/// Every block gets as many picks, so that it can ask for them at once.
void listPicks(const Pieces &Staged, unsigned ElementBytes, Copy &Source, Workspace &Work) {
  unsigned Vectors = Staged.Elements * ElementBytes / VectorBytes, Count = Staged.Room * Vectors;
  Source.PickCount = Count;
  Source.Picks = Words((Staged.Starts.size() - 1) * Count);
  const uint32_t *Starts = Staged.Starts.data(), *Listed = Staged.List.data();
  uint32_t *Picks = Source.Picks.data();
  forEach(
      Work.Stream, Source.Picks.size(), WARPFIT_LAMBDA(size_t At) {
        size_t Block = At / Count, Piece = Starts[Block] + (At % Count / Vectors);
        Picks[At] = Piece < Starts[Block + 1] ? (Listed[Piece] * Vectors) + (At % Vectors) : Gap;
      });
}

void fill(Reads &Lists, Plan &Made, Workspace &Work) {
  const Geometry &Shape = Lists.Shape;
  size_t BytesPerName = 0;
  for (const Array &Each : Lists.Arrays) {
    BytesPerName += Each.Does == Role::Gather ? Each.ElementBytes : 0;
    if (Each.Does == Role::Gather && Each.Alignment > VectorBytes)
      throw std::runtime_error("the elements are too strictly aligned to stage them");
  }
  size_t Capacity = Shape.SharedBytes / std::max<size_t>(BytesPerName, 1);
  if (Capacity < VectorBytes)
    throw std::runtime_error("the kernel has no shared memory to spare");

  Reposition.Fill(Lists, Made, Work);
  Made.Unserved = Buffer<uint8_t>::filled(Shape.blocks(), 0, Work.Stream);
  Made.ThreadsPerMark = Shape.BlockThreads;
  std::map<unsigned, Pieces> ByArray;
  for (unsigned Number : Lists.gathered())
    ByArray[Number] = stage(Lists, Number, Capacity, Made, Work);
  Made.addTwins(Lists);

  std::vector<uint8_t> Unserved = Made.Unserved.download(Work.Stream);
  for (auto &[Number, Staged] : ByArray) {
    Staged.Room = roomFor(Staged, Capacity, Unserved, Work);
    for (unsigned Each : Lists.withTwins(Number)) {
      const Array &Of = Lists.Arrays[Each];
      Copy &Source = Made.Copies[Made.Sites[Of.Sites.front()].Part.value_or(0)];
      if (Source.Values.bytes() / VectorBytes >= Gap)
        throw std::runtime_error("the array is too long to stage it");
      listPicks(Staged, Of.ElementBytes, Source, Work);
      Source.SharedOffset = Made.SharedBytes;
      Made.SharedBytes += size_t(Source.PickCount) * VectorBytes;
    }
  }
  size_t Left = std::count(Unserved.begin(), Unserved.end(), 1);
  if (Left > (Shape.IsForced ? Unserved.size() - 1 : Unserved.size() / 8))
    throw std::runtime_error("the blocks read too many elements to stage them");
  Made.Unserved = Left == 0 ? Buffer<uint8_t>() : Buffer<uint8_t>::of(Unserved, Work.Stream);
}

double cost(const Traffic &Gathered, const Forecast &Model) {
  return (((Model.Threads * Wait) + (Gathered.Reads * sizeof(uint16_t))) /
          Model.recordOf(Gathered).Arrays) +
         (Gathered.Reads * SharedRead * Gathered.ElementBytes) +
         (Gathered.elements() * Gathered.ElementBytes * Refetches) +
         (Gathered.Changes ? Model.copying(Gathered, Gathered.elements()) : 0);
}

} // namespace

const Strategy Share = {"share", Variant::Staged, clusterByWorkingSets, fill, cost};
const Strategy ShareBySeeds = {"share-seeds", Variant::Staged, clusterBySeeds, fill, nullptr};

} // namespace warpfit::runtime
