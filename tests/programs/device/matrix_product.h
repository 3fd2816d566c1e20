// Checks d = a * b + c, for a kernel that takes (a, b, c, d) with these strides: a by rows, b by columns or by rows,
// c by rows and d by columns. The values are small integers, so every type holds them exactly.
#pragma once

#include "expect.h"

enum { STRIDE = 48 };

template <class Element, class Sum>
void check_product(void (*kernel)(Element *, Element *, Sum *, Sum *), int lanes, int rows, int columns, int depth,
                   bool b_by_rows) {
  Element *a = shared_array<Element>(STRIDE * STRIDE), *b = shared_array<Element>(STRIDE * STRIDE);
  Sum *c = shared_array<Sum>(STRIDE * STRIDE), *d = shared_array<Sum>(STRIDE * STRIDE);
  for (int i = 0; i < STRIDE * STRIDE; i++)
    a[i] = Element(i * 7 % 11 - 5), b[i] = Element(i * 5 % 13 - 6), c[i] = Sum(i % 17);
  kernel<<<1, lanes>>>(a, b, c, d);
  CHECK_OK(API(DeviceSynchronize)());
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      float sum = c[row * STRIDE + column];
      for (int k = 0; k < depth; k++)
        sum += float(a[row * STRIDE + k]) * float(b[b_by_rows ? k * STRIDE + column : column * STRIDE + k]);
      CHECK_EQ(float(d[column * STRIDE + row]), sum);
    }
}
