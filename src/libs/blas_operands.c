// Element types, and the conversion of operands to and from those of OpenBLAS.
#include "libs/blas.h"

#include <math.h>
#include <string.h>

size_t type_bytes(cudaDataType type) {
  switch (type) {
  case CUDA_R_8I: return 1;
  case CUDA_R_16F:
  case CUDA_R_16BF: return 2;
  case CUDA_R_32F:
  case CUDA_R_32I: return 4;
  case CUDA_R_64F:
  case CUDA_C_32F: return 8;
  case CUDA_C_64F: return 16;
  default: return 0;
  }
}

bool type_is_complex(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F;
}

cudaDataType type_for_work(cudaDataType type) {
  if (type == CUDA_R_32I) return CUDA_R_64F;
  return type_bytes(type) < sizeof(float) ? CUDA_R_32F : type;
}

typedef union FloatBits {
  float value;
  uint32_t bits;
} FloatBits;

// Without a branch, so that loops over it vectorise.
static float from_half(uint16_t half) {
  const uint32_t magnitude = (uint32_t)(half & 0x7fff) << 13;
  FloatBits scaled = {(FloatBits){.bits = magnitude}.value * 0x1p112F};
  scaled.bits |= (magnitude >= 0x7c00 << 13 ? 0x7f800000 : 0) | (uint32_t)(half & 0x8000) << 16;
  return scaled.value;
}

static float from_bfloat16(uint16_t bits) {
  return (FloatBits){.bits = (uint32_t)bits << 16}.value;
}

static uint16_t to_bfloat16(float value) {
  const uint32_t bits = (FloatBits){value}.bits;
  return isnan(value) ? 0x7fff : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

double complex element_load(const void *address, cudaDataType type) {
  switch (type) {
  case CUDA_R_8I: return *(const int8_t *)address;
  case CUDA_R_16F: return from_half(*(const uint16_t *)address);
  case CUDA_R_16BF: return from_bfloat16(*(const uint16_t *)address);
  case CUDA_R_32F: return *(const float *)address;
  case CUDA_R_32I: return *(const int32_t *)address;
  case CUDA_R_64F: return *(const double *)address;
  case CUDA_C_32F: return *(const float complex *)address;
  default: return *(const double complex *)address;
  }
}

void element_store(void *address, cudaDataType type, double complex value) {
  switch (type) {
  case CUDA_R_16F: *(_Float16 *)address = (_Float16)creal(value); break;
  case CUDA_R_16BF: *(uint16_t *)address = to_bfloat16((float)creal(value)); break;
  case CUDA_R_32F: *(float *)address = (float)creal(value); break;
  case CUDA_R_32I: *(uint32_t *)address = (uint32_t)(int64_t)fmod(creal(value), 0x1p32); break;
  case CUDA_R_64F: *(double *)address = creal(value); break;
  case CUDA_C_32F: *(float complex *)address = (float complex)value; break;
  default: *(double complex *)address = value; break;
  }
}

static size_t column_offset(int column, int leading, cudaDataType type) {
  return (size_t)column * (size_t)llabs(leading) * type_bytes(type);
}

bool operand_check(const Operand *operand) {
  if (!operand->rows || !operand->columns) return true;
  const size_t elements = (size_t)(operand->columns - 1) * (size_t)llabs(operand->leading) + (size_t)operand->rows;
  size_t bytes = SIZE_MAX;
  if (!g_size_checked_mul(&bytes, elements, type_bytes(operand->type))) bytes = SIZE_MAX;
  return __gputwin_check_argument(operand->name, operand->data, bytes);
}

void operand_note(const Operand *operand, bool written) {
  __gputwin_note_access(operand->data, (size_t)operand->rows * type_bytes(operand->type), (size_t)operand->columns,
                        column_offset(1, operand->leading, operand->type), written);
}

static void convert(void *to, cudaDataType to_type, const void *from, cudaDataType from_type, size_t count) {
  const uint16_t *narrow = from;
  float *wide = to;
  if (to_type == CUDA_R_32F && from_type == CUDA_R_16F) {
    for (size_t i = 0; i < count; i++) wide[i] = from_half(narrow[i]);
  } else if (to_type == CUDA_R_32F && from_type == CUDA_R_16BF) {
    for (size_t i = 0; i < count; i++) wide[i] = from_bfloat16(narrow[i]);
  } else {
    const size_t to_bytes = type_bytes(to_type), from_bytes = type_bytes(from_type);
    for (size_t i = 0; i < count; i++)
      element_store((char *)to + i * to_bytes, to_type, element_load((const char *)from + i * from_bytes, from_type));
  }
}

static void convert_all(const Working *working, bool back) {
  const Operand *operand = working->operand;
  const bool dense = llabs(operand->leading) == operand->rows;
  const size_t run = dense ? (size_t)operand->rows * (size_t)operand->columns : (size_t)operand->rows;
  for (int column = 0; column < (dense ? 1 : operand->columns); column++) {
    char *theirs = (char *)operand->data + column_offset(column, operand->leading, operand->type);
    char *ours = (char *)working->data + column_offset(column, operand->rows, working->type);
    if (back)
      convert(theirs, operand->type, ours, working->type, run);
    else
      convert(ours, working->type, theirs, operand->type, run);
  }
}

Working operand_open(const Operand *operand, cudaDataType type, bool read) {
  if (operand->type == type) return (Working){operand, operand->data, type, operand->leading};
  void *copy = g_malloc0_n(MAX((size_t)operand->rows * (size_t)operand->columns, 1), type_bytes(type));
  const Working working = {operand, copy, type, (operand->leading < 0 ? -1 : 1) * MAX(operand->rows, 1)};
  if (read) convert_all(&working, false);
  return working;
}

void operand_close(const Working *working, bool written) {
  if (working->type == working->operand->type) return;
  if (written) convert_all(working, true);
  g_free(working->data);
}
