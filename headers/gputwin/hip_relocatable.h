// Forced into HIP files with relocatable device code. clang registers a file's device code only if it has a kernel or
// a variable, and other files may need just its functions.
#pragma once
#pragma clang system_header

static __attribute__((device, used)) char __gputwin_module_anchor;
