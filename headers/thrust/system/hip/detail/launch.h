// How the HIP system's algorithms get memory, launch, wait and fail.
#pragma once

#include <thrust/system/hip/detail/execution_policy.h>
#include <thrust/system_error.h>

#include <gputwin/hip_algorithms.h>

THRUST_NAMESPACE_BEGIN
namespace system {

inline const error_category &hip_category() {
  static const struct Category : error_category {
    const char *name() const override { return "hip"; }
    std::string message(int code) const override { return hipGetErrorString(hipError_t(code)); }
  } category{};
  return category;
}

namespace hip {
namespace detail {

inline void check(hipError_t status) {
  if (status != hipSuccess) throw system_error(status, hip_category());
}

inline void *allocate(size_t bytes, bool managed = false) {
  void *memory = nullptr;
  hipError_t status = !bytes ? hipSuccess : managed ? hipMallocManaged(&memory, bytes) : hipMalloc(&memory, bytes);
  if (status == hipErrorOutOfMemory) throw hipGetLastError(), std::bad_alloc();
  return check(status), memory;
}

struct Temporary {
  void *memory;
  explicit Temporary(size_t bytes) : memory(allocate(bytes)) {}
  Temporary(const Temporary &) = delete;
  ~Temporary() { hipFree(memory); }
};

// Calls work(launches) twice: to count its temporary memory, and to launch.
template <class Derived, class Work> void run(execution_policy<Derived> &policy, Work work) {
  par_t options = options_of(thrust::detail::derived_cast(policy));
  __gputwin::Launches plan(nullptr, options.stream);
  work(plan);
  Temporary temporary(plan.bytes());
  __gputwin::Launches launches(plan.bytes() ? temporary.memory : &plan, options.stream);
  work(launches);
  check(launches.error());
  if (options.waits || plan.bytes()) check(hipStreamSynchronize(options.stream));
}

// The body of an algorithm. Called from a kernel it runs `sequential`; the device's pass must still see the host's
// statements, because they name the kernels.
#ifdef __HIP_DEVICE_COMPILE__
#define __GPUTWIN_THRUST_BODY(sequential, ...)                                                                         \
  (void)[&]() __host__ {                                                                                               \
    __VA_ARGS__;                                                                                                       \
  };                                                                                                                   \
  return sequential
#else
#define __GPUTWIN_THRUST_BODY(sequential, ...) return [&]() __host__ { __VA_ARGS__; }()
#endif

} // namespace detail
} // namespace hip
} // namespace system

using system::hip_category;
THRUST_NAMESPACE_END
