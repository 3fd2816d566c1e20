// Closes what begin.h opened.
#pragma GCC visibility pop

#undef __GPU
#undef __GPU_API
#undef __GPU_BEGIN_C
#undef __GPU_DEFAULT
#undef __GPU_EITHER
#undef __GPU_END_C
#undef __GPU_HIP
#undef __GPU_INLINE
