// Only source with a stored copy of a kernel includes this, and the copy may be out of date.
#pragma once

#error                                                                                             \
    "this source holds warpfit's copy of a kernel: run 'warpfit restore' on it, and build it with warpfit-nvcc"
