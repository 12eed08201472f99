//! The attributes of warpline-device and warpline-cuda-std.
