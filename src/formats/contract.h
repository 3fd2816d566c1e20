// The contract files of aprender, whose `pv roofline` the roofline command replaces.
#pragma once

#include "base/error.h"

#define ROOFLINE_CONTRACT_ID "roofline-model-v1"

// metadata.description of FOLDER/roofline-model-v1.yaml, which the caller frees. It is NULL, with no error, where the
// file or the key is absent.
bool contract_read_description(const char *folder, char **description, GError **error);
