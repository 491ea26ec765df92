/* Compiled as C, C++ and Objective-C: the header stands alone and may be included twice. */
#include <tenure.h>

#include <tenure.h>

#if TN_VERSION < 1000 || TN_NEVER != UINT64_MAX
#error "the version and the constants must be usable by the preprocessor"
#endif

#ifdef __cplusplus
/* This would conflict with a declaration that lacked C linkage. */
extern "C" tn_ref tn_retain(tn_ref ref);
#endif
