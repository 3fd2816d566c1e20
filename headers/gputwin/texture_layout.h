// What a texture or surface object points to, in device memory. The runtime writes it and texture.h reads it.
#pragma once

typedef struct __gputwin_texture {
  char *elements;
  unsigned long long row_pitch, slice_pitch;
  int size[3];      // in elements, at least 1; the last counts the layers of a layered array
  int channels;     // 1, 2 or 4
  int channel_bits; // 8, 16 or 32
  int kind;         // a ChannelFormatKind
  int address_mode[3];
  int linear, normalized_coordinates, normalized_values;
  float border[4];
} __gputwin_texture;
