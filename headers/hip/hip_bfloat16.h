// hip_bfloat16, the type of AMD's libraries. It has no intrinsics, and is made from a float only explicitly.
#pragma once

#include <hip/hip_vector_types.h>

#include <gputwin/narrow_formats.h>

#include <ostream>

struct hip_bfloat16 {
  unsigned short data;

  enum truncate_t { truncate };

  hip_bfloat16() = default;
  __GPUTWIN_MEMBER explicit hip_bfloat16(float x) : data(__gputwin::Bfloat16::round(x)) {}
  __GPUTWIN_MEMBER explicit hip_bfloat16(float x, truncate_t)
      : data(__gputwin::round_to<__gputwin::Bfloat16>(__gputwin::rz, x)) {}
  __GPUTWIN_MEMBER operator float() const { return __gputwin::Bfloat16::decode(data); }
  __GPUTWIN_MEMBER hip_bfloat16 &operator=(const float &x) { return *this = hip_bfloat16(x); }

  __GPUTWIN_ANYWHERE hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  __GPUTWIN_ANYWHERE hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
};

// Comparisons go by way of float.
#define __GPUTWIN_OPERATOR(op)                                                                                         \
  __GPUTWIN_MEMBER hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) {                                          \
    return hip_bfloat16(float(a) op float(b));                                                                         \
  }                                                                                                                    \
  __GPUTWIN_MEMBER hip_bfloat16 &operator op## = (hip_bfloat16 & a, hip_bfloat16 b) {                                  \
    return a = a op b;                                                                                                 \
  }
__GPUTWIN_OPERATOR(+)
__GPUTWIN_OPERATOR(-)
__GPUTWIN_OPERATOR(*)
__GPUTWIN_OPERATOR(/)
#undef __GPUTWIN_OPERATOR

__GPUTWIN_MEMBER hip_bfloat16 operator+(hip_bfloat16 a) {
  return a;
}
__GPUTWIN_MEMBER hip_bfloat16 operator-(hip_bfloat16 a) {
  return hip_bfloat16(-float(a));
}
__GPUTWIN_MEMBER hip_bfloat16 &operator++(hip_bfloat16 &a) {
  return a += hip_bfloat16(1);
}
__GPUTWIN_MEMBER hip_bfloat16 &operator--(hip_bfloat16 &a) {
  return a -= hip_bfloat16(1);
}
__GPUTWIN_MEMBER hip_bfloat16 operator++(hip_bfloat16 &a, int) {
  hip_bfloat16 before = a;
  return ++a, before;
}
__GPUTWIN_MEMBER hip_bfloat16 operator--(hip_bfloat16 &a, int) {
  hip_bfloat16 before = a;
  return --a, before;
}
inline std::ostream &operator<<(std::ostream &stream, const hip_bfloat16 &a) {
  return stream << float(a);
}

namespace std {
__GPUTWIN_MEMBER bool isinf(hip_bfloat16 a) {
  return (a.data & 0x7fff) == 0x7f80;
}
__GPUTWIN_MEMBER bool isnan(hip_bfloat16 a) {
  return (a.data & 0x7fff) > 0x7f80;
}
__GPUTWIN_MEMBER bool iszero(hip_bfloat16 a) {
  return (a.data & 0x7fff) == 0;
}
} // namespace std
