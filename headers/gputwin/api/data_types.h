// The element types that libraries take as arguments; see begin.h.
// clang-format off

#define __GPU_TYPE(name, value) __GPU_EITHER(CUDA_##name, HIP_##name) = value,
typedef enum __GPU_EITHER(cudaDataType_t, hipDataType) {
  __GPU_TYPE(R_32F, 0) __GPU_TYPE(R_64F, 1) __GPU_TYPE(R_16F, 2) __GPU_TYPE(R_8I, 3) __GPU_TYPE(C_32F, 4)
  __GPU_TYPE(C_64F, 5) __GPU_TYPE(C_16F, 6) __GPU_TYPE(C_8I, 7) __GPU_TYPE(R_8U, 8) __GPU_TYPE(C_8U, 9)
  __GPU_TYPE(R_32I, 10) __GPU_TYPE(C_32I, 11) __GPU_TYPE(R_32U, 12) __GPU_TYPE(C_32U, 13) __GPU_TYPE(R_16BF, 14)
  __GPU_TYPE(C_16BF, 15) __GPU_TYPE(R_4I, 16) __GPU_TYPE(R_4U, 18) __GPU_TYPE(R_16I, 20) __GPU_TYPE(R_16U, 22)
  __GPU_TYPE(R_64I, 24) __GPU_TYPE(R_64U, 26) __GPU_TYPE(R_8F_E4M3, 28) __GPU_TYPE(R_8F_E5M2, 29)
} __GPU(DataType);
#undef __GPU_TYPE

#if !__GPU_HIP
typedef enum cudaDataType_t cudaDataType_t;
typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } libraryPropertyType;
#endif
