#pragma once

#define AX_ENABLE_SCRIPT_BINDING 1
