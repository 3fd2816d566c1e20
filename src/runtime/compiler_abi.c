// The calls that clang puts into a program: a constructor registers each object file's device code, and <<<...>>>
// pushes its configuration for the kernel's stub to pop.
#include "runtime/api.h"

typedef struct ImageWrapper {
  int magic, version;
  const void *blob;
} ImageWrapper;

typedef struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
} Configuration;

// Clang passes more arguments to the registering functions; we need only the first few.
EXPORT Image *__cudaRegisterFatBinary(const ImageWrapper *wrapper);
EXPORT Image *__hipRegisterFatBinary(const ImageWrapper *wrapper);
EXPORT void __cudaRegisterLinkedBinary(void (*register_symbols)(Image *), const ImageWrapper *wrapper);
EXPORT void __cudaRegisterFatBinaryEnd(const Image *image);
EXPORT void __cudaUnregisterFatBinary(Image *image);
EXPORT void __cudaRegisterFunction(const Image *image, const void *handle, const char *symbol);
EXPORT void __cudaRegisterVar(const Image *image, void *shadow, const char *symbol);
EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream);

Image *__cudaRegisterFatBinary(const ImageWrapper *wrapper) {
  return registry_add_image(runtime_start(false)->registry, wrapper->blob);
}

Image *__hipRegisterFatBinary(const ImageWrapper *wrapper) {
  return registry_add_image(runtime_start(true)->registry, wrapper->blob);
}

// What objects with relocatable device code call instead, once src/compile has renamed the call.
void __cudaRegisterLinkedBinary(void (*register_symbols)(Image *), const ImageWrapper *wrapper) {
  register_symbols(__cudaRegisterFatBinary(wrapper));
}

// An image needs no finishing.
void __cudaRegisterFatBinaryEnd(G_GNUC_UNUSED const Image *image) {}

ALIAS(__hipUnregisterFatBinary, __cudaUnregisterFatBinary);
void __cudaUnregisterFatBinary(Image *image) {
  registry_retire_image(runtime_get()->registry, image);
}

ALIAS(__hipRegisterFunction, __cudaRegisterFunction);
void __cudaRegisterFunction(const Image *image, const void *handle, const char *symbol) {
  registry_add_function(runtime_get()->registry, image, handle, symbol);
}

ALIAS(__hipRegisterVar, __cudaRegisterVar);
void __cudaRegisterVar(const Image *image, void *shadow, const char *symbol) {
  registry_add_variable(runtime_get()->registry, image, shadow, symbol);
}

// A stack, since the arguments of a launch may themselves launch.
static GArray *configurations(void) {
  static GPrivate stacks = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
  GArray *stack = g_private_get(&stacks);
  if (!stack) g_private_set(&stacks, stack = g_array_new(FALSE, FALSE, sizeof(Configuration)));
  return stack;
}

ALIAS(__hipPushCallConfiguration, __cudaPushCallConfiguration);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  g_array_append_vals(configurations(), &(Configuration){grid, block, sharedBytes, stream}, 1);
  return cudaSuccess;
}

ALIAS(__hipPopCallConfiguration, __cudaPopCallConfiguration);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
  GArray *stack = configurations();
  const bool found = stack->len;
  // The stub launches whatever we answer; an empty grid makes that fail.
  const Configuration top = found ? g_array_index(stack, Configuration, stack->len - 1) : (Configuration){0};
  if (found) g_array_set_size(stack, stack->len - 1);
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return found ? cudaSuccess : api_fail(cudaErrorMissingConfiguration);
}
