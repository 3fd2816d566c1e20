// Forced into the host pass of HIP files with relocatable device code. There clang keeps the file's module handle in a
// variable that it expects a device link to define, and gputwin needs no such link.
#pragma once

__asm__(".comm " __GPUTWIN_MODULE_HANDLE ", 8, 8");
