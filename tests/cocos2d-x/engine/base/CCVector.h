#pragma once

#include <climits>

#define CC_REPEAT_FOREVER (UINT_MAX - 1)
