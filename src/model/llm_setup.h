#pragma once

#include "model/llm.h"

// Checks the question and fills in its defaults for the device.
bool llm_set_up(const Device *device, const LlmQuestion *question, LlmSetup *setup, GError **error);

LlmEngine llm_choose_engine(const Device *device, const LlmQuestion *question);
