// Most programs include this for nothing but the version.
#pragma once

#include <gputwin/api/driver.h>

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12080
