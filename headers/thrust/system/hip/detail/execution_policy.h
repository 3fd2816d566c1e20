// The HIP system's tag and policies.
#pragma once

#include <thrust/detail/config.h>
#include <thrust/detail/execution_policy.h>
#include <thrust/system/cpp/detail/execution_policy.h>

#include <hip/hip_runtime.h>

THRUST_NAMESPACE_BEGIN
namespace system {
namespace hip {
namespace detail {

struct tag;
template <class Derived> struct execution_policy;
template <> struct execution_policy<tag> : thrust::execution_policy<tag> {
  using tag_type = tag;
};
struct tag : execution_policy<tag> {};
template <class Derived> struct execution_policy : thrust::execution_policy<Derived> {
  using tag_type = tag;
  __host__ __device__ operator tag() const { return {}; }
};

struct par_t : execution_policy<par_t> {
  hipStream_t stream;
  bool waits;
  constexpr par_t(bool waits = true, hipStream_t stream = nullptr) : stream(stream), waits(waits) {}
  par_t on(hipStream_t other) const { return par_t(waits, other); }
  // An allocator for temporary storage changes no result.
  template <class Allocator> par_t operator()(Allocator &&) const { return *this; }
};

inline par_t options_of(const par_t &policy) {
  return policy;
}
template <class Policy> par_t options_of(const Policy &) {
  return {};
}

// Stands for a copy between the host and the device.
template <bool ToDevice> struct crossing : thrust::execution_policy<crossing<ToDevice>> {};
template <class Host, class Device>
__host__ __device__ crossing<true> select_system(const cpp::execution_policy<Host> &,
                                                 const execution_policy<Device> &) {
  return {};
}
template <class Device, class Host>
__host__ __device__ crossing<false> select_system(const execution_policy<Device> &,
                                                  const cpp::execution_policy<Host> &) {
  return {};
}

} // namespace detail

using detail::execution_policy;
using detail::tag;
static constexpr detail::par_t par, par_nosync(false);

} // namespace hip

} // namespace system

namespace hip {
using system::hip::execution_policy, system::hip::par, system::hip::par_nosync, system::hip::tag;
}
THRUST_NAMESPACE_END
