// Embeds the kernels' text. The files are named after this one, which lets the assembler find them from any working
// directory with no build system.
#ifndef KERNELS_STEM
#define KERNELS_STEM __FILE__
#endif

#define EMBED(symbol, suffix)                                                                                          \
  __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n"                                                   \
          ".incbin \"" KERNELS_STEM suffix "\"\n.byte 0\n.popsection")

EMBED(kernels_source, ".cl");
EMBED(kernels_ptx, ".ptx");
EMBED(kernels_sm80_ptx, ".sm80.ptx");
