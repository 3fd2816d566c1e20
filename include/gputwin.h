// The gputwin library: everything that its faces, such as the command line, may call. Link the CMake target `gputwin`.
// Functions that can fail set a GError whose code is the exit status (see base/error.h).
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"
#include "record/record.h"
#include "report/report.h"
