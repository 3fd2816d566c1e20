// The channels of a type that a texture holds: float is one float, uchar4 four unsigned chars.
#pragma once

#ifdef __cplusplus
extern "C++" {
namespace __gputwin {

template <class T, class = void> struct Texel {
  typedef T Channel;
  enum { channels = 1 };
};

template <class T> struct Texel<T, decltype(void(sizeof(T::x)))> {
  typedef decltype(T::x) Channel;
  enum { channels = sizeof(T) / sizeof(Channel) };
};

// A ChannelFormatKind: signed, unsigned or float.
template <class Channel> struct ChannelKind {
  enum { value = Channel(1) / 2 > 0 ? 2 : Channel(-1) > 0 };
};

} // namespace __gputwin
}
#endif
