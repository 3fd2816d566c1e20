#include "compile/cc_table.h"

#include "compile/cc.h"

#include <string.h>

static const Option OPTIONS[] = {
    {"-c --compile -dw --device-w", FORM_FLAG, EFFECT_ACTION, CC_COMPILE},
    {"-dc --device-c", FORM_FLAG, EFFECT_COMPILE_RELOCATABLE, 0},
    {"-E --preprocess", FORM_FLAG, EFFECT_ACTION, CC_PREPROCESS},
    {"-dlink --device-link", FORM_FLAG, EFFECT_ACTION, CC_DEVICE_LINK},
    {"-lib --lib --emit-static-lib", FORM_FLAG, EFFECT_ACTION, CC_ARCHIVE},
    {"-link --link", FORM_FLAG, EFFECT_ACTION, CC_LINK},
    {"-V --version", FORM_FLAG, EFFECT_ACTION, CC_VERSION},
    {"-h --help", FORM_FLAG, EFFECT_ACTION, CC_HELP},
    {"-arch-ls --list-gpu-arch", FORM_FLAG, EFFECT_ACTION, CC_LIST_ARCHITECTURES},
    {"-code-ls --list-gpu-code", FORM_FLAG, EFFECT_ACTION, CC_LIST_CODES},
    {"-shared --shared", FORM_FLAG, EFFECT_SHARED, 0},
    {"-o --output-file", FORM_JOINED, EFFECT_OUTPUT, 0},
    {"-odir --output-directory", FORM_VALUE, EFFECT_OUTPUT_DIRECTORY, 0},
    {"-M --generate-dependencies", FORM_FLAG, EFFECT_RULE, RULE_ONLY},
    {"-MM --generate-nonsystem-dependencies", FORM_FLAG, EFFECT_RULE, RULE_ONLY | RULE_WITHOUT_SYSTEM},
    {"-MD --generate-dependencies-with-compile", FORM_FLAG, EFFECT_RULE, 0},
    {"-MMD --generate-nonsystem-dependencies-with-compile", FORM_FLAG, EFFECT_RULE, RULE_WITHOUT_SYSTEM},
    {"-MF --dependency-output", FORM_JOINED, EFFECT_RULE_FILE, 0},
    {"-MT -MQ --dependency-target-name", FORM_JOINED, EFFECT_RULE_TARGET, 0},
    {"-MP --generate-dependency-targets", FORM_FLAG, EFFECT_RULE_PHONY, 0},
    {"--cccl", FORM_VALUE, EFFECT_CCCL, 0},
    {"-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -forward-unknown-opts "
     "--forward-unknown-opts",
     FORM_FLAG, EFFECT_FORWARD_UNKNOWN, 0},
    {"-v --verbose", FORM_FLAG, EFFECT_VERBOSE, 0},
    {"-dryrun --dryrun", FORM_FLAG, EFFECT_DRY_RUN, 0},

    {"-I --include-path", FORM_JOINED, EFFECT_DIRECTORY, 0},
    {"-isystem --system-include", FORM_JOINED, EFFECT_DIRECTORY, 0},
    {"-iquote", FORM_JOINED, EFFECT_DIRECTORY, 0},
    {"-idirafter", FORM_JOINED, EFFECT_DIRECTORY, 0},
    {"-L --library-path", FORM_JOINED, EFFECT_DIRECTORY, 0},
    {"-l --library", FORM_JOINED, EFFECT_LIBRARY, 0},
    {"-D --define-macro", FORM_JOINED, EFFECT_DEFINE, 0},
    {"-U --undefine-macro", FORM_JOINED, EFFECT_DEFINE, 0},
    {"-include --pre-include", FORM_VALUE, EFFECT_BOTH_VALUE, 0},
    {"-Xclang", FORM_VALUE, EFFECT_BOTH_VALUE, 0},
    {"-std --std", FORM_VALUE, EFFECT_STANDARD, 0},
    {"-x --x", FORM_JOINED, EFFECT_LANGUAGE, 0},
    {"-O --optimize", FORM_JOINED, EFFECT_OPTIMIZE, 0},
    {"-Xcompiler --compiler-options -Xarch_host", FORM_VALUE, EFFECT_HOST_OPTIONS, 0},
    {"-Xlinker --linker-options", FORM_VALUE, EFFECT_LINKER_OPTIONS, 0},
    {"-optf --options-file", FORM_VALUE, EFFECT_OPTIONS_FILE, 0},
    {"-rdc --relocatable-device-code", FORM_VALUE, EFFECT_RELOCATABLE, 0},
    {"-fgpu-rdc", FORM_FLAG, EFFECT_RELOCATABLE, 0},
    {"-fopenmp -fopenmp=libomp -fopenmp=libgomp -lgomp -lomp", FORM_FLAG, EFFECT_OPENMP, 0},
    {"-fmad --fmad -ffp-contract", FORM_VALUE, EFFECT_FUSE, 0},
    {"-default-stream --default-stream -fgpu-default-stream", FORM_VALUE, EFFECT_DEFAULT_STREAM, 0},
    {"--offload-arch --amdgpu-target", FORM_VALUE, EFFECT_AMD, 0},
    {"--hip-link", FORM_FLAG, EFFECT_AMD, 0},
    {"-Werror --Werror", FORM_PREFIX, EFFECT_WERROR, 0},

    {"-w -funsigned-char -fsigned-char -fshort-enums -fshort-wchar -fexceptions -fno-exceptions -frtti -fno-rtti "
     "-fwrapv -fstrict-aliasing -fno-strict-aliasing -fms-extensions -fchar8_t -fno-char8_t -fno-operator-names",
     FORM_FLAG, EFFECT_BOTH, 0},
    {"-W -ftemplate-depth= -ftemplate-backtrace-limit= -fconstexpr- -fbracket-depth= -ferror-limit= -fdiagnostics- "
     "-ffile-prefix-map= -fmacro-prefix-map=",
     FORM_PREFIX, EFFECT_BOTH, 0},
    {"-g -f -m -Wa, -P", FORM_PREFIX, EFFECT_HOST, 0},
    {"-fsanitize= -stdlib= --sysroot= --gcc-toolchain= --gcc-install-dir=", FORM_PREFIX, EFFECT_HOST_LINK, 0},
    {"-pg --coverage -fprofile-arcs -ftest-coverage", FORM_FLAG, EFFECT_HOST_LINK, 0},
    {"-Wl, -static-lib", FORM_PREFIX, EFFECT_LINK, 0},
    {"-rdynamic -pie -no-pie -s", FORM_FLAG, EFFECT_LINK, 0},

    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code --cuda-gpu-arch -ccbin --compiler-bindir "
     "-cudart --cudart -cudadevrt --cudadevrt -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xcicc "
     "-Xfatbin -Xarchive --archive-options -Xarch_device -mllvm -maxrregcount --maxrregcount -ftz --ftz -prec-div "
     "--prec-div -prec-sqrt --prec-sqrt -t --threads -split-compile --split-compile -keep-dir --keep-dir -dopt --dopt "
     "-diag-suppress --diag-suppress -diag-warn --diag-warn -diag-error --diag-error --machine -compress-mode "
     "--compress-mode -static-global-template-stub --static-global-template-stub -Ofc --Ofast-compile --rocm-path "
     "--hip-path --cuda-path --rocm-device-lib-path --gpu-max-threads-per-block -target-dir --target-directory --param",
     FORM_VALUE, EFFECT_NONE, 0},
    {"-use_fast_math --use_fast_math -use-fast-math --use-fast-math -G --device-debug --debug -lineinfo "
     "--generate-line-info -src-in-ptx --source-in-ptx -expt-relaxed-constexpr --expt-relaxed-constexpr "
     "-expt-extended-lambda --expt-extended-lambda -extended-lambda --extended-lambda -restrict --restrict "
     "-extra-device-vectorization --extra-device-vectorization -res-usage --resource-usage -keep --keep -save-temps "
     "--save-temps -dlto --dlink-time-opt -nodlink --no-device-link -m64 --m64 -allow-unsupported-compiler "
     "--allow-unsupported-compiler -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -Wreorder --Wreorder "
     "-Wext-lambda-captures-this -Wdefault-stream-launch -Wmissing-launch-bounds --disable-warnings -err-no "
     "--display-error-number -no-compress --no-compress -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -pthread -pipe -pedantic -pedantic-errors -fpermissive -fno-gpu-rdc "
     "-munsafe-fp-atomics -mno-unsafe-fp-atomics -mcumode -mno-cumode -fno-gnu-unique -fno-fat-lto-objects "
     "-fhip-fp32-correctly-rounded-divide-sqrt -fno-hip-fp32-correctly-rounded-divide-sqrt --offload-compress",
     FORM_FLAG, EFFECT_NONE, 0},
    {"-flto -fuse-ld= -fgpu- -fmax-errors= -Rpass -parallel-jobs=", FORM_PREFIX, EFFECT_NONE, 0},

    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir -ltoir --ltoir -cuda --cuda --genco -S -run "
     "--run "
     "--cuda-device-only --offload-device-only -m32 -static -mwavefrontsize64",
     FORM_FLAG, EFFECT_UNSUPPORTED, 0},
};

// Whether `word` is a use of the option's name, which is `length` bytes long.
static bool fits(const Option *option, const char *name, size_t length, const char *word) {
  if (strncmp(word, name, length) != 0) return false;
  if (!word[length] || option->form == FORM_PREFIX) return true;
  if (option->form == FORM_FLAG) return false;
  return word[length] == '=' || (option->form == FORM_JOINED && name[1] != '-');
}

const Option *option_find(const char *word, const char **value) {
  const Option *best = NULL;
  size_t best_length = 0;
  for (const Option *option = OPTIONS; option < OPTIONS + G_N_ELEMENTS(OPTIONS); option++) {
    for (const char *name = option->names; *name; name += strspn(name, " ")) {
      size_t length = strcspn(name, " ");
      if (length > best_length && fits(option, name, length, word)) {
        best = option;
        best_length = length;
      }
      name += length;
    }
  }
  const char *rest = word + best_length;
  *value = *rest ? rest + (*rest == '=') : NULL;
  return best;
}
