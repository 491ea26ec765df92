#include "base/AutoreleasePool.h"
