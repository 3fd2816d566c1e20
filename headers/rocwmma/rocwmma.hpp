// rocWMMA's fragments and their five functions. Which lane holds which element is not AMD's layout, and sums are
// rounded after each product.
#pragma once

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <gputwin/fragments.h>
#include <gputwin/groups.h>

namespace rocwmma {

using float16_t = _Float16;
using hfloat16_t = __half;
using bfloat16_t = hip_bfloat16;
using float32_t = float;
using float64_t = double;
using ::int32_t, ::int8_t, ::uint32_t, ::uint8_t;
using index_t = int32_t;

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t : uint32_t { mem_row_major, mem_col_major };

struct Constants {
  static constexpr uint32_t AMDGCN_WAVE_SIZE_32 = 32, AMDGCN_WAVE_SIZE_64 = 64,
                            AMDGCN_WAVE_SIZE = __gputwin::most_lanes;
};

template <class First, class Second> constexpr First ceilDiv(First count, Second size) {
  return (count + size - 1) / size;
}

template <class Use, uint32_t Rows, uint32_t Columns, uint32_t Depth, class Element, class Order = void>
class fragment
    : public __gputwin::Fragment<
          Element, __gputwin::Layout<__gputwin::most_lanes, std::is_same<Use, matrix_b>::value ? Columns : Rows,
                                     std::is_same<Use, accumulator>::value ? Columns : Depth>> {
public:
  static constexpr uint32_t size() { return fragment::num_elements; }
  __GPUTWIN_DEVICE_MEMBER Element &operator[](uint32_t i) { return this->x[i]; }
  __GPUTWIN_DEVICE_MEMBER const Element &operator[](uint32_t i) const { return this->x[i]; }

  static constexpr bool __by_rows(layout_t order) {
    return (order == mem_row_major) != std::is_same<Use, matrix_b>::value;
  }
  static constexpr layout_t __order() {
    static_assert(!std::is_void<Order>::value, "this fragment has no layout of its own: pass one");
    return std::is_same<Order, row_major>::value ? mem_row_major : mem_col_major;
  }
};

template <class Part> __GPUTWIN_DEVICE void fill_fragment(Part &part, typename Part::element_type value) {
  part.__fill(value);
}

template <class Part>
__GPUTWIN_DEVICE void load_matrix_sync(Part &part, const typename Part::element_type *matrix, uint32_t stride,
                                       layout_t order = Part::__order()) {
  part.__load(matrix, stride, Part::__by_rows(order));
}

template <class Part>
__GPUTWIN_DEVICE void store_matrix_sync(typename Part::element_type *matrix, const Part &part, uint32_t stride,
                                        layout_t order = Part::__order()) {
  part.__store(matrix, stride, Part::__by_rows(order));
}

template <uint32_t Rows, uint32_t Columns, uint32_t Depth, class Result, class Element, class OrderA, class OrderB,
          class OrderC, class OrderD>
__GPUTWIN_DEVICE void mma_sync(fragment<accumulator, Rows, Columns, Depth, Result, OrderD> &d,
                               const fragment<matrix_a, Rows, Columns, Depth, Element, OrderA> &a,
                               const fragment<matrix_b, Rows, Columns, Depth, Element, OrderB> &b,
                               const fragment<accumulator, Rows, Columns, Depth, Result, OrderC> &c) {
  using Shape = __gputwin::Layout<__gputwin::most_lanes, Rows, Columns>;
  using Sum = typename std::conditional<sizeof(Result) == 2, float, Result>::type;
  Sum sums[Shape::count];
  __gputwin_matrix_product(Rows * Columns * Depth, 8 * sizeof(Element));
  __gputwin::repeat<Shape::count>([&](int i) { sums[i] = Sum(c.x[i]); });
  __gputwin::multiply_fragments<Depth, Shape>(sums, a, b, [](Element x) { return Sum(x); });
  __gputwin::repeat<Shape::count>([&](int i) { d.x[i] = Result(sums[i]); });
  __gputwin_matrix_product(0, 0);
}

__GPUTWIN_DEVICE void synchronize_workgroup() {
  __syncthreads();
}

} // namespace rocwmma
