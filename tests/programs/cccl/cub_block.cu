// CUB's warp and block algorithms.
#include "../device/expect.h"

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

enum { THREADS = 96, ITEMS = 3, TILE = THREADS * ITEMS };

__global__ void warps() {
  __shared__ cub::WarpReduce<double>::TempStorage reduce[3];
  __shared__ cub::WarpScan<long long, 8>::TempStorage scan[12];
  __shared__ cub::WarpReduce<int>::TempStorage segments[3];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const double sum = cub::WarpReduce<double>(reduce[warp]).Sum(lane + 0.5, 20);
  if (lane == 0) EXPECT(sum == 200);
  long long prefix;
  cub::WarpScan<long long, 8>(scan[threadIdx.x / 8]).InclusiveSum(V(1ll << 31), prefix);
  EXPECT(prefix == (lane % 8 + 1ll) << 31);
  const int length = cub::WarpReduce<int>(segments[warp]).HeadSegmentedSum(V(1), lane % 5 == 0);
  if (lane % 5 == 0) EXPECT(length == (lane < 30 ? 5 : 2));
}

template <cub::BlockReduceAlgorithm REDUCE, cub::BlockScanAlgorithm SCAN> __global__ void sums() {
  using Reduce = cub::BlockReduce<int, THREADS, REDUCE>;
  using Scan = cub::BlockScan<float, THREADS, SCAN>;
  __shared__ typename Reduce::TempStorage reduce;
  __shared__ typename Scan::TempStorage scan;
  const int t = threadIdx.x, sum = Reduce(reduce).Sum(V(t));
  __syncthreads();
  const int largest = Reduce(reduce).Reduce(V(t * 7 % 50 - 60), cub::Max(), 7);
  if (t == 0) EXPECT(sum == 4560 && largest == -18);
  float prefix, total;
  Scan(scan).ExclusiveSum(V(float(t)), prefix, total);
  EXPECT(prefix == t * (t - 1) / 2 && total == 4560);
}

__global__ void sort(int *keys) {
  using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
  using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
  using Count = cub::BlockHistogram<int, THREADS, ITEMS, 8, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Store::TempStorage store;
    Count::TempStorage count;
  } storage;
  __shared__ unsigned bins[8];
  int items[ITEMS];
  Load(storage.load).Load(keys, items);
  __syncthreads();
  Sort(storage.sort).Sort(items);
  __syncthreads();
  Store(storage.store).Store(keys, items);
  for (int &item : items) item &= 7;
  __syncthreads();
  Count(storage.count).Histogram(items, bins);
  __syncthreads();
  EXPECT(bins[threadIdx.x % 8] == TILE / 8);
}

int main() {
  RUN(warps, 1, THREADS);
  RUN((sums<cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS>), 2, THREADS);
  RUN((sums<cub::BLOCK_REDUCE_RAKING, cub::BLOCK_SCAN_RAKING_MEMOIZE>), 2, THREADS);
  int *keys = shared_array<int>(TILE);
  for (int i = 0; i < TILE; i++) keys[i] = i * 101 % TILE - 100;
  RUN(sort, 1, THREADS, keys);
  for (int i = 0; i < TILE; i++) CHECK_EQ(keys[i], i - 100);
  return check_result();
}
