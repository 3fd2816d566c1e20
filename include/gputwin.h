// The gputwin library: everything that its faces, such as the command line, may call. Link the CMake target `gputwin`.
// Functions that can fail set a GError whose code is the exit status (see base/error.h).
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/words.h"
#include "compile/cc.h"
#include "device/peak.h"
#include "formats/contract.h"
#include "formats/llm_file.h"
#include "job/check_result.h"
#include "job/job.h"
#include "measure/measure.h"
#include "model/llm.h"
#include "record/record.h"
#include "report/check_report.h"
#include "report/devices.h"
#include "report/measure_report.h"
#include "report/report.h"
#include "report/roofline.h"
#include "report/run_report.h"
