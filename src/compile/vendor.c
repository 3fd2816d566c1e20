// Keeps an installed CUDA toolkit or ROCm out of a build, even when the build or the environment names it.
#include "compile/internal.h"

#include <string.h>

bool is_toolkit_directory(const char *directory) {
  g_autofree char *path = g_canonicalize_filename(directory, NULL);
  // The usual places go by their names, so that not even a probe touches them. Others go by a file only a toolkit has.
  if (matches("^/(usr/local|usr/lib|opt)/(cuda|rocm)(-[0-9.]+)?(/(hip|targets/[^/]+))?/(include|lib|lib64)(/|$)", path))
    return true;
  static const char *const markers[] = {"crt/host_defines.h", "hip/amd_detail/amd_hip_runtime.h"};
  for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
    g_autofree char *marker = g_build_filename(path, markers[i], NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS)) return true;
  }
  return false;
}

char **tool_environment(void) {
  static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
  char **environment = g_get_environ();
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
    if (!g_getenv(variables[i])) continue;
    g_auto(GStrv) directories = g_strsplit(g_getenv(variables[i]), ":", -1);
    g_autoptr(GPtrArray) kept = words_new();
    for (char **directory = directories; *directory; directory++)
      if (!is_toolkit_directory(*directory)) words_add(kept, *directory);
    g_autofree char *value = g_strjoinv(":", (char **)kept->pdata);
    environment = kept->len ? g_environ_setenv(environment, variables[i], value, TRUE)
                            : g_environ_unsetenv(environment, variables[i]);
  }
  return environment;
}

static bool names_library(const char *input, const char *names) {
  g_autofree char *pattern =
      g_strdup_printf("^-l(%s)(_static)?$|(^|/|^-l:)lib(%s)(_static)?\\.(a|so[.0-9]*)$", names, names);
  return matches(pattern, input);
}

VendorLibrary vendor_library(const char *input) {
  if (names_library(input, "cudart|cudadevrt|culibos|cublas(Lt)?|curand|nvToolsExt|amdhip64|hipblas|hiprand|roctx64"))
    return VENDOR_LIBRARY_REPLACED;
  if (names_library(input, "cuda|cudnn|cufftw?|cufile|cupti|cusolver|cusparse(Lt)?|cutensor|nccl|npp[a-z]+|"
                           "nvidia-ml|nvjpeg|nvJitLink|nvrtc|hipblaslt|hipfft|hiprtc|hipsolver|hipsparse|"
                           "hsa-runtime64|MIOpen|rccl|rocblas|rocfft|rocrand|rocsolver|rocsparse"))
    return VENDOR_LIBRARY_MISSING;
  return NOT_A_VENDOR_LIBRARY;
}
