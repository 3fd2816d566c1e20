// The host API of cuRAND and hipRAND. The includer defines __RAND(name) and __RAND_CONSTANT(NAME) to paste its
// prefixes, and __RAND_STREAM as its stream type.
// clang-format off

typedef enum __RAND(Status) {
  __RAND_CONSTANT(STATUS_SUCCESS) = 0,
  __RAND_CONSTANT(STATUS_VERSION_MISMATCH) = 100,
  __RAND_CONSTANT(STATUS_NOT_INITIALIZED),
  __RAND_CONSTANT(STATUS_ALLOCATION_FAILED),
  __RAND_CONSTANT(STATUS_TYPE_ERROR),
  __RAND_CONSTANT(STATUS_OUT_OF_RANGE),
  __RAND_CONSTANT(STATUS_LENGTH_NOT_MULTIPLE),
  __RAND_CONSTANT(STATUS_DOUBLE_PRECISION_REQUIRED),
  __RAND_CONSTANT(STATUS_LAUNCH_FAILURE) = 201,
  __RAND_CONSTANT(STATUS_PREEXISTING_FAILURE),
  __RAND_CONSTANT(STATUS_INITIALIZATION_FAILED),
  __RAND_CONSTANT(STATUS_ARCH_MISMATCH),
  __RAND_CONSTANT(STATUS_INTERNAL_ERROR) = 999,
} __RAND(Status_t);

typedef enum __RAND(RngType) {
  __RAND_CONSTANT(RNG_PSEUDO_DEFAULT) = 100,
  __RAND_CONSTANT(RNG_PSEUDO_XORWOW) = 101,
  __RAND_CONSTANT(RNG_PSEUDO_MRG32K3A) = 121,
  __RAND_CONSTANT(RNG_PSEUDO_MTGP32) = 141,
  __RAND_CONSTANT(RNG_PSEUDO_MT19937) = 142,
  __RAND_CONSTANT(RNG_PSEUDO_PHILOX4_32_10) = 161,
  __RAND_CONSTANT(RNG_QUASI_DEFAULT) = 200,
  __RAND_CONSTANT(RNG_QUASI_SOBOL32) = 201,
  __RAND_CONSTANT(RNG_QUASI_SCRAMBLED_SOBOL32) = 202,
  __RAND_CONSTANT(RNG_QUASI_SOBOL64) = 203,
  __RAND_CONSTANT(RNG_QUASI_SCRAMBLED_SOBOL64) = 204,
} __RAND(RngType_t);

typedef enum __RAND(Ordering) {
  __RAND_CONSTANT(ORDERING_PSEUDO_BEST) = 100,
  __RAND_CONSTANT(ORDERING_PSEUDO_DEFAULT) = 101,
  __RAND_CONSTANT(ORDERING_PSEUDO_SEEDED) = 102,
  __RAND_CONSTANT(ORDERING_PSEUDO_LEGACY) = 103,
  __RAND_CONSTANT(ORDERING_PSEUDO_DYNAMIC) = 104,
  __RAND_CONSTANT(ORDERING_QUASI_DEFAULT) = 201,
} __RAND(Ordering_t);

typedef struct __RAND(Generator_st) *__RAND(Generator_t);

#ifdef __cplusplus
extern "C" {
#endif
#define __RAND_API(name) __attribute__((visibility("default"))) __RAND(Status_t) __RAND(name)
__RAND_API(GetVersion)(int *version);
__RAND_API(CreateGenerator)(__RAND(Generator_t) *generator, __RAND(RngType_t) type);
__RAND_API(CreateGeneratorHost)(__RAND(Generator_t) *generator, __RAND(RngType_t) type);
__RAND_API(DestroyGenerator)(__RAND(Generator_t) generator);
__RAND_API(SetStream)(__RAND(Generator_t) generator, __RAND_STREAM stream);
__RAND_API(SetPseudoRandomGeneratorSeed)(__RAND(Generator_t) generator, unsigned long long seed);
__RAND_API(SetGeneratorOffset)(__RAND(Generator_t) generator, unsigned long long offset);
__RAND_API(SetGeneratorOrdering)(__RAND(Generator_t) generator, __RAND(Ordering_t) ordering);
__RAND_API(GenerateSeeds)(__RAND(Generator_t) generator);
__RAND_API(Generate)(__RAND(Generator_t) generator, unsigned *output, size_t count);
__RAND_API(GenerateUniform)(__RAND(Generator_t) generator, float *output, size_t count);
__RAND_API(GenerateUniformDouble)(__RAND(Generator_t) generator, double *output, size_t count);
__RAND_API(GenerateNormal)(__RAND(Generator_t) generator, float *output, size_t count, float mean, float deviation);
__RAND_API(GenerateNormalDouble)(__RAND(Generator_t) generator, double *output, size_t count, double mean,
    double deviation);
__RAND_API(GenerateLogNormal)(__RAND(Generator_t) generator, float *output, size_t count, float mean, float deviation);
__RAND_API(GenerateLogNormalDouble)(__RAND(Generator_t) generator, double *output, size_t count, double mean,
    double deviation);
#undef __RAND_API
#ifdef __cplusplus
}
#endif

#define __LACKS(name) __GPUTWIN_REFUSED(__RAND(Status_t), __RAND(name), "")
__LACKS(GenerateLongLong) __LACKS(GeneratePoisson) __LACKS(CreatePoissonDistribution) __LACKS(DestroyDistribution)
__LACKS(SetQuasiRandomGeneratorDimensions) __LACKS(GetDirectionVectors32) __LACKS(GetDirectionVectors64)
__LACKS(GetScrambleConstants32) __LACKS(GetScrambleConstants64)
#undef __LACKS
