// The GLX functions of libGL.so.1 and libGLX.so.0: all that the registry has, since programs link those of extensions
// that they go on to check for.
#include "fronts/stub.h"

// Uses the above.
#include "gl/glx_functions.def"
