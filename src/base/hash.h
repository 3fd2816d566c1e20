// A fast 64-bit hash, for telling damaged or changed data from intact data. Keys use SHA-256 instead (GChecksum).
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t bytes, uint64_t seed);
