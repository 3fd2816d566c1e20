// Where device_vector and universal_vector get their memory.
#pragma once

#include <thrust/detail/pointer.h>
#include <thrust/detail/reference.h>
#include <thrust/mr/memory_resource.h>
#include <thrust/system/hip/detail/launch.h>

THRUST_NAMESPACE_BEGIN
namespace system {
namespace hip {

template <class Value> using pointer = thrust::pointer<Value, tag, thrust::tagged_reference<Value, tag>>;
template <class Value>
using universal_pointer = thrust::pointer<Value, tag, typename std::add_lvalue_reference<Value>::type>;

namespace detail {
template <class Pointer, bool Managed> struct resource final : mr::memory_resource<Pointer> {
  Pointer do_allocate(std::size_t bytes, std::size_t = 0) override { return Pointer(detail::allocate(bytes, Managed)); }
  void do_deallocate(Pointer memory, std::size_t, std::size_t) override { hipFree(memory.get()); }
};
} // namespace detail

using memory_resource = detail::resource<pointer<void>, false>;
using universal_memory_resource = detail::resource<universal_pointer<void>, true>;
using universal_host_pinned_memory_resource = universal_memory_resource;

} // namespace hip
} // namespace system
THRUST_NAMESPACE_END
