// Lists of the nearest neighbours of random points in a cube, made on the device.
#pragma once

#include "Random.h"

#include <cmath>
#include <numeric>

constexpr int MaxNeighbours = 64;

/// Space is cut into `Side` cubed cells of length 1.
struct Cells {
  int Side;
  /// Each cell's first entry in `Members`, and then the end.
  int *Starts;
  int *Members;

  __device__ int at(int X, int Y, int Z) const { return (((Z * Side) + Y) * Side) + X; }
  __device__ int clamp(float Along) const { return min(max(int(Along), 0), Side - 1); }
  __device__ int of(float4 Point) const {
    return at(clamp(Point.x), clamp(Point.y), clamp(Point.z));
  }
};

static __global__ void placePoints(float4 *Points, int Count, float Side) {
  if (unsigned I = threadNumber(); I < Count)
    Points[I] = make_float4(Side * randomFraction(4 * I), Side * randomFraction((4 * I) + 1),
                            Side * randomFraction((4 * I) + 2), 1);
}

static __global__ void movePoints(float4 *Points, int Count, float Step, unsigned Seed) {
  if (unsigned I = threadNumber(); I < Count) {
    unsigned Own = randomBits(Seed) + (4 * I);
    Points[I].x += Step * (randomFraction(Own) - 0.5F);
    Points[I].y += Step * (randomFraction(Own + 1) - 0.5F);
    Points[I].z += Step * (randomFraction(Own + 2) - 0.5F);
  }
}

// warpfit: off
static __global__ void fillCells(Cells Space, int *Next, const float4 *Points, int Count) {
  if (int I = threadNumber(); I < Count) {
    int Entry = atomicAdd(Next + Space.of(Points[I]), 1);
    Space.Members[Entry] = I;
  }
}

// warpfit: off
static __global__ void sortPoints(float4 *Sorted, Cells Space, const float4 *Points, int Count) {
  if (int I = threadNumber(); I < Count)
    Sorted[I] = Points[Space.Members[I]];
}

/// Atomics fill a cell in any order, and a simulation has to repeat bit for bit.
// warpfit: off
static __global__ void orderCells(Cells Space) {
  if (int Cell = threadNumber(); Cell < Space.Side * Space.Side * Space.Side)
    for (int First = Space.Starts[Cell], Next = First + 1; Next < Space.Starts[Cell + 1]; ++Next) {
      int Point = Space.Members[Next], At = Next;
      for (; At > First && Space.Members[At - 1] > Point; --At)
        Space.Members[At] = Space.Members[At - 1];
      Space.Members[At] = Point;
    }
}

/// Keeps the closest candidates, in order.
struct Closest {
  float Distances[MaxNeighbours];
  int Points[MaxNeighbours];
  int Wanted;

  __device__ void add(int Point, float Distance) {
    if (Distance >= Distances[Wanted - 1])
      return;
    int At = Wanted - 1;
    for (; At > 0 && Distances[At - 1] > Distance; --At) {
      Distances[At] = Distances[At - 1];
      Points[At] = Points[At - 1];
    }
    Distances[At] = Distance;
    Points[At] = Point;
  }
};

/// Calls `Visit(J, squared distance)` for the other points in the cells around point I.
template <class Visitor>
__device__ void forEachNear(int I, Cells Space, const float4 *Points, Visitor Visit) {
  float4 Own = Points[I];
  for (int Z = Space.clamp(Own.z - 1); Z <= Space.clamp(Own.z + 1); ++Z)
    for (int Y = Space.clamp(Own.y - 1); Y <= Space.clamp(Own.y + 1); ++Y)
      for (int Entry = Space.Starts[Space.at(Space.clamp(Own.x - 1), Y, Z)];
           Entry < Space.Starts[Space.at(Space.clamp(Own.x + 1), Y, Z) + 1]; ++Entry) {
        int J = Space.Members[Entry];
        float DX = Points[J].x - Own.x, DY = Points[J].y - Own.y, DZ = Points[J].z - Own.z;
        if (J != I)
          Visit(J, (DX * DX) + (DY * DY) + (DZ * DZ));
      }
}

// warpfit: off
static __global__ void listClosest(int *List, Cells Space, const float4 *Points, int Count,
                                   int Wanted) {
  if (threadNumber() >= Count)
    return;
  int I = Space.Members[threadNumber()];
  Closest Found;
  Found.Wanted = Wanted;
  for (int Each = 0; Each < Wanted; ++Each) {
    Found.Distances[Each] = INFINITY;
    Found.Points[Each] = I;
  }
  forEachNear(I, Space, Points, [&](int J, float Distance) { Found.add(J, Distance); });
  for (int Each = 0; Each < Wanted; ++Each)
    List[(size_t(Each) * Count) + I] = Found.Points[Each];
}

/// Those within a cutoff, as a simulation lists them. A point fills up its list with itself.
// warpfit: off
static __global__ void listWithinReach(int *List, Cells Space, const float4 *Points, int Count,
                                       int Wanted) {
  constexpr float SquaredReach = 0.68F;
  if (threadNumber() >= Count)
    return;
  int I = Space.Members[threadNumber()], Found[MaxNeighbours], Listed = 0;
  forEachNear(I, Space, Points, [&](int J, float Distance) {
    if (Distance < SquaredReach && Listed < Wanted)
      Found[Listed++] = J;
  });
  for (int Each = 0; Each < Wanted; ++Each)
    List[(size_t(Each) * Count) + I] = Each < Listed ? Found[Each] : I;
}

/// Point i's kth neighbour is `List[k * Count + i]`. Ids are in no spatial order until `sort`.
class Neighbours {
public:
  Neighbours(int Count, int PerPoint)
      : Count(Count), PerPoint(PerPoint), Points(Count), List(size_t(Count) * PerPoint),
        Side(int(std::cbrt(3.0 * Count / (PerPoint + 4)))), Members(Count),
        Starts((size_t(Side) * Side * Side) + 1) {
    placePoints<<<blocksFor(Count), BlockThreads>>>(Points.data(), Count, float(Side));
    rebuild();
  }

  /// Renumbers the points by cell.
  void sort() {
    DeviceArray<float4> Sorted(Count);
    sortPoints<<<blocksFor(Count), BlockThreads>>>(Sorted.data(), cells(), Points.data(), Count);
    Points = std::move(Sorted);
    rebuild();
  }

  void rebuild(decltype(&listClosest) MakeLists = listClosest) {
    DeviceArray<int> Next(Starts.size());
    fillCells<<<blocksFor(Count), BlockThreads>>>(cells(), Next.data(), Points.data(), Count);
    std::vector<int> Sizes = Next.download();
    std::exclusive_scan(Sizes.begin(), Sizes.end(), Sizes.begin(), 0);
    Starts.upload(Sizes);
    Next.upload(Sizes);
    fillCells<<<blocksFor(Count), BlockThreads>>>(cells(), Next.data(), Points.data(), Count);
    orderCells<<<blocksFor(Starts.size()), BlockThreads>>>(cells());
    MakeLists<<<blocksFor(Count), BlockThreads>>>(List.data(), cells(), Points.data(), Count,
                                                  PerPoint);
    require(cudaDeviceSynchronize());
  }

  const int Count;
  const int PerPoint;
  DeviceArray<float4> Points;
  DeviceArray<int> List;

private:
  Cells cells() const { return {Side, Starts.data(), Members.data()}; }

  int Side;
  DeviceArray<int> Members;
  DeviceArray<int> Starts;
};
