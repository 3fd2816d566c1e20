// The functions that generated kernels call. harness.h includes this once for the device and once for the host.

FUNCTION void see(u32 &hash, u32 value) {
  hash = hash * 33 + value;
}

FUNCTION void see(u32 &hash, u64 value) {
  hash = hash * 33 + u32(value) + 5 * u32(value >> 32);
}

// Takes a copy, so that a structure is read whole.
template <typename T> FUNCTION void see(u32 &hash, T value) {
  if constexpr (!__is_class(T))
    sizeof value == 8 ? see(hash, u64(value)) : see(hash, u32(value));
  else
    for (auto field : value.fields) see(hash, field);
}

template <typename T> FUNCTION void put(T &place, u64 value) {
  if constexpr (__is_class(T)) {
    T made;
    for (auto &field : made.fields) field = value++;
    place = made;
  } else {
    place = T(value);
  }
}

template <typename T> FUNCTION void update(T &place, u64 value) {
  u32 hash = u32(value);
  see(hash, place);
  put(place, hash);
}

template <typename T, typename Index> FUNCTION T within(const T *array, Index index) {
  return u64(index) + REACH < 2 * REACH && (Index(-1) < 0 || index < REACH) ? array[index] : T();
}

template <typename T> FUNCTION T quotient(T a, T b) {
  return b == 0 || b == T(-1) ? a : a / b;
}

template <typename T> FUNCTION T modulo(T a, T b) {
  return b == 0 || b == T(-1) ? a : a % b;
}

template <typename T> FUNCTION T shift_left(T a, T b) {
  return T(u64(a) << (b & (8 * sizeof a - 1)));
}

template <typename T> FUNCTION T shift_right(T a, T b) {
  return a >> (b & (8 * sizeof a - 1));
}

template <typename T> FUNCTION T either(T a, T b) {
  return a | b;
}

template <typename T> FUNCTION T both(T a, T b) {
  return a & b;
}

template <typename T> FUNCTION T differ(T a, T b) {
  return a ^ b;
}
