// hipCUB's collectives over a block. The choice of algorithm changes no result, so all but the striped ones are alike.
#pragma once

#include <gputwin/hipcub/warp.h>

namespace hipcub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
#define __GPUTWIN_ALGORITHMS(prefix)                                                                                   \
  prefix##_DIRECT, prefix##_STRIPED, prefix##_VECTORIZE, prefix##_TRANSPOSE, prefix##_WARP_TRANSPOSE,                  \
      prefix##_WARP_TRANSPOSE_TIMESLICED
enum BlockLoadAlgorithm { __GPUTWIN_ALGORITHMS(BLOCK_LOAD) };
enum BlockStoreAlgorithm { __GPUTWIN_ALGORITHMS(BLOCK_STORE) };
#undef __GPUTWIN_ALGORITHMS

// Blocks work in logical warps of 32, so that the size of their storage is the same for host and device.
template <class Value, int Count> class __BlockCollective {
public:
  struct TempStorage {
    __Slots<Value, Count> slots;
  };
  __GPUTWIN_DEVICE_MEMBER __BlockCollective(TempStorage &storage) : slots(storage.slots) {}
  __GPUTWIN_DEVICE_MEMBER __BlockCollective() : slots(own_storage().slots) {}

protected:
  __Slots<Value, Count> &slots;
  __GPUTWIN_DEVICE int rank() { return __gputwin::rank_in_block(); }

private:
  __GPUTWIN_DEVICE TempStorage &own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }
};

template <class Value, int Count, class Combine>
__GPUTWIN_DEVICE Value __reduce_items(const Value (&items)[Count], Combine combine) {
  Value total = items[0];
#pragma unroll
  for (int i = 1; i < Count; i++) total = combine(total, items[i]);
  return total;
}

template <class Value, int SizeX, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int SizeY = 1, int SizeZ = 1,
          int Architecture = 1>
class BlockReduce : public __BlockCollective<Value, (SizeX * SizeY * SizeZ + 31) / 32> {
  static constexpr int threads = SizeX * SizeY * SizeZ;

public:
  using __BlockCollective<Value, (threads + 31) / 32>::__BlockCollective;

  // Only the first thread gets the result.
  template <class Combine> __GPUTWIN_DEVICE_MEMBER Value Reduce(Value value, Combine combine, int count = threads) {
    int rank = this->rank();
    count = min(count, threads);
    value = __LogicalWarp<32>::reduce(value, combine, count - rank / 32 * 32);
    if (rank % 32 == 0) this->slots[rank / 32] = value;
    __syncthreads();
    if (rank == 0)
      for (int warp = 1; warp * 32 < count; warp++) value = combine(value, this->slots[warp]);
    return value;
  }
  template <int Count, class Combine> __GPUTWIN_DEVICE_MEMBER Value Reduce(Value (&items)[Count], Combine combine) {
    return Reduce(__reduce_items(items, combine), combine);
  }
  __GPUTWIN_DEVICE_MEMBER Value Sum(Value value, int count = threads) { return Reduce(value, hipcub::Sum(), count); }
  template <int Count> __GPUTWIN_DEVICE_MEMBER Value Sum(Value (&items)[Count]) { return Reduce(items, hipcub::Sum()); }
};

template <class Value, int SizeX, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int SizeY = 1, int SizeZ = 1,
          int Architecture = 1>
class BlockScan : public __BlockCollective<Value, (SizeX * SizeY * SizeZ + 31) / 32 + 1> {
  static constexpr int threads = SizeX * SizeY * SizeZ, warps = (threads + 31) / 32;

  // What precedes a thread's items, if anything does.
  struct Prefix {
    Value value;
    bool exists;
  };

  template <class Combine> __GPUTWIN_DEVICE_MEMBER Prefix scan(Value value, Combine combine, Value &total) {
    int rank = this->rank();
    value = __LogicalWarp<32>::scan(value, combine);
    Value earlier = __LogicalWarp<32>::from(value, rank - 1);
    if (rank % 32 == 31 || rank == threads - 1) this->slots[rank / 32] = value;
    __syncthreads();
    total = this->slots[0];
    for (int warp = 1; warp < warps; warp++) {
      if (rank / 32 == warp) earlier = rank % 32 ? Value(combine(total, earlier)) : total;
      total = combine(total, this->slots[warp]);
    }
    return {earlier, rank != 0};
  }
  template <class Combine> __GPUTWIN_DEVICE_MEMBER Prefix scan(Value value, Combine combine) {
    return scan(value, combine, value);
  }
  // The first wave calls back with the total, and its first lane's answer comes before everything.
  template <class Combine, class Callback>
  __GPUTWIN_DEVICE_MEMBER Prefix scan(Value value, Combine combine, Callback &callback) {
    Prefix prefix = scan(value, combine, value);
    if (this->rank() < warpSize) value = callback(value);
    if (this->rank() == 0) this->slots[warps] = value;
    __syncthreads();
    return {after(this->slots[warps], prefix, combine), true};
  }
  template <class Combine> __GPUTWIN_DEVICE Value after(Value initial, Prefix prefix, Combine combine) {
    return prefix.exists ? Value(combine(initial, prefix.value)) : initial;
  }

  template <int Count, class Combine>
  __GPUTWIN_DEVICE void exclusive(Value (&input)[Count], Value (&output)[Count], Value total, Combine combine) {
#pragma unroll
    for (int i = 0; i < Count; i++) {
      Value next = combine(total, input[i]);
      output[i] = total;
      total = next;
    }
  }
  template <class Combine> __GPUTWIN_DEVICE void exclusive(Value, Value &output, Value total, Combine) {
    output = total;
  }
  template <class Combine> __GPUTWIN_DEVICE Value total_of(Value value, Combine) { return value; }
  template <int Count, class Combine> __GPUTWIN_DEVICE Value total_of(Value (&items)[Count], Combine combine) {
    return __reduce_items(items, combine);
  }
  template <class Initial> using IfValue = __gputwin::If<std::is_convertible<Initial, Value>::value, void>;

public:
  using __BlockCollective<Value, warps + 1>::__BlockCollective;

  // `extra` is nothing, a variable for the block's total, or a callback that gives a prefix.
  template <class Combine, class... Extra>
  __GPUTWIN_DEVICE_MEMBER void InclusiveScan(Value input, Value &output, Combine combine, Extra &...extra) {
    Prefix prefix = scan(input, combine, extra...);
    output = prefix.exists ? Value(combine(prefix.value, input)) : input;
  }
  template <int Count, class Combine, class... Extra>
  __GPUTWIN_DEVICE_MEMBER void InclusiveScan(Value (&input)[Count], Value (&output)[Count], Combine combine,
                                             Extra &...extra) {
    Prefix prefix = scan(total_of(input, combine), combine, extra...);
    output[0] = prefix.exists ? Value(combine(prefix.value, input[0])) : input[0];
#pragma unroll
    for (int i = 1; i < Count; i++) output[i] = combine(output[i - 1], input[i]);
  }

  template <class Input, class Output, class Initial, class Combine, class... Extra>
  __GPUTWIN_DEVICE_MEMBER IfValue<Initial> ExclusiveScan(Input &&input, Output &output, Initial initial,
                                                         Combine combine, Extra &...extra) {
    exclusive(input, output, after(initial, scan(total_of(input, combine), combine, extra...), combine), combine);
  }
  template <class Input, class Output, class Combine, class Callback>
  __GPUTWIN_DEVICE_MEMBER __gputwin::If<!std::is_convertible<Combine, Value>::value, void>
  ExclusiveScan(Input &&input, Output &output, Combine combine, Callback &callback) {
    exclusive(input, output, scan(total_of(input, combine), combine, callback).value, combine);
  }

  template <class Input, class Output, class... Extra>
  __GPUTWIN_DEVICE_MEMBER void InclusiveSum(Input &&input, Output &output, Extra &...extra) {
    InclusiveScan(input, output, Sum(), extra...);
  }
  template <class Input, class Output, class... Extra>
  __GPUTWIN_DEVICE_MEMBER void ExclusiveSum(Input &&input, Output &output, Extra &...extra) {
    ExclusiveScan(input, output, Value(), Sum(), extra...);
  }
};

template <class Value, int SizeX, int SizeY = 1, int SizeZ = 1, int Architecture = 1>
class BlockAdjacentDifference : public __BlockCollective<Value, SizeX * SizeY * SizeZ> {
  static constexpr int threads = SizeX * SizeY * SizeZ;

  // Step is -1 or 1: the side on which an item's neighbour lies. `outer` is the tile's own neighbour, if it has one.
  template <int Step, int Count, class Result, class Subtract>
  __GPUTWIN_DEVICE_MEMBER void subtract(Value (&input)[Count], Result (&output)[Count], Subtract difference,
                                        Value *outer) {
    constexpr int edge = Step < 0 ? 0 : Count - 1;
    this->slots[this->rank()] = input[Count - 1 - edge];
    __syncthreads();
#pragma unroll
    for (int i = Count - 1 - edge; i != edge; i += Step) output[i] = difference(input[i], input[i + Step]);
    unsigned neighbour = this->rank() + Step;
    if (neighbour < threads)
      output[edge] = difference(input[edge], this->slots[neighbour]);
    else
      output[edge] = outer ? Result(difference(input[edge], *outer)) : Result(input[edge]);
  }

public:
  using __BlockCollective<Value, threads>::__BlockCollective;

#define __GPUTWIN_SUBTRACT(name, step)                                                                                 \
  template <int Count, class Result, class Subtract>                                                                   \
  __GPUTWIN_DEVICE_MEMBER void name(Value(&input)[Count], Result(&output)[Count], Subtract difference) {               \
    subtract<step>(input, output, difference, nullptr);                                                                \
  }                                                                                                                    \
  template <int Count, class Result, class Subtract>                                                                   \
  __GPUTWIN_DEVICE_MEMBER void name(Value(&input)[Count], Result(&output)[Count], Subtract difference, Value outer) {  \
    subtract<step>(input, output, difference, &outer);                                                                 \
  }
  __GPUTWIN_SUBTRACT(SubtractLeft, -1)
  __GPUTWIN_SUBTRACT(SubtractRight, 1)
#undef __GPUTWIN_SUBTRACT
};

template <int Threads, int Count, bool Striped> struct __BlockTransfer {
  struct TempStorage {};
  __BlockTransfer() = default;
  __GPUTWIN_DEVICE_MEMBER __BlockTransfer(TempStorage &) {}
  __GPUTWIN_DEVICE int __index(int item) {
    return Striped ? item * Threads + __gputwin::rank_in_block() : __gputwin::rank_in_block() * Count + item;
  }
};

template <class Value, int SizeX, int Count, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int SizeY = 1,
          int SizeZ = 1, int Architecture = 1>
struct BlockLoad : __BlockTransfer<SizeX * SizeY * SizeZ, Count, Algorithm == BLOCK_LOAD_STRIPED> {
  using __BlockTransfer<SizeX * SizeY * SizeZ, Count, Algorithm == BLOCK_LOAD_STRIPED>::__BlockTransfer;

  template <class Input> __GPUTWIN_DEVICE_MEMBER void Load(Input input, Value (&items)[Count], int valid = INT_MAX) {
#pragma unroll
    for (int i = 0; i < Count; i++)
      if (this->__index(i) < valid) items[i] = input[this->__index(i)];
  }
  template <class Input, class Default>
  __GPUTWIN_DEVICE_MEMBER void Load(Input input, Value (&items)[Count], int valid, Default otherwise) {
#pragma unroll
    for (int i = 0; i < Count; i++) items[i] = otherwise;
    Load(input, items, valid);
  }
};

template <class Value, int SizeX, int Count, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int SizeY = 1,
          int SizeZ = 1, int Architecture = 1>
struct BlockStore : __BlockTransfer<SizeX * SizeY * SizeZ, Count, Algorithm == BLOCK_STORE_STRIPED> {
  using __BlockTransfer<SizeX * SizeY * SizeZ, Count, Algorithm == BLOCK_STORE_STRIPED>::__BlockTransfer;

  template <class Output>
  __GPUTWIN_DEVICE_MEMBER void Store(Output output, Value (&items)[Count], int valid = INT_MAX) {
#pragma unroll
    for (int i = 0; i < Count; i++)
      if (this->__index(i) < valid) output[this->__index(i)] = items[i];
  }
};

} // namespace hipcub
