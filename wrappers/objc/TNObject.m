#import "TNPrivate.h"

@implementation TNObject

@synthesize handle = _handle;

+ (instancetype)objectWithHandle:(tn_ref)handle error:(NSError **)error {
    return TN_AUTORELEASE([[self alloc] initWithHandle:handle error:error]);
}

+ (TNObject *)objectWithValue:(id)value error:(NSError **)error {
    if (!value) {
        TNFail(error, TN_ERROR_INVALID_ARGUMENT, @"The value is nil");
        return nil;
    }
    const tn_ref handle = TNRetainHandleForValue(value);
    if (handle == TN_NULL) TNCheck(tn_last_error(), error);
    return TN_AUTORELEASE([[TNObject alloc] initWithOwnedHandle:handle]);
}

+ (id)valueForHandle:(tn_ref)handle {
    if (tn_try_retain(handle) == TN_NULL) return nil;
    id value = nil;
    if (tn_object_responds_to(handle, TNValueMarker()))
        value = TN_POOLED((TN_BRIDGE id)tn_object_data(handle));
    tn_release(handle);
    return value;
}

- (instancetype)initWithHandle:(tn_ref)handle error:(NSError **)error {
    const tn_ref retained = tn_retain(handle);
    if (retained == TN_NULL)
        TNCheck(handle == TN_NULL ? TN_ERROR_INVALID_ARGUMENT : tn_last_error(), error);
    return [self initWithOwnedHandle:retained];
}

- (instancetype)initWithOwnedHandle:(tn_ref)handle {
    self = [super init];
    if (self && handle != TN_NULL) {
        _handle = handle;
        return self;
    }
    tn_release(handle);
    TN_RELEASE(self);
    return nil;
}

- (void)dealloc {
    tn_release(_handle);
    TN_SUPER_DEALLOC();
}

- (id)value {
    return [TNObject valueForHandle:_handle];
}

- (NSUInteger)referenceCount {
    return tn_retain_count(_handle);
}

- (BOOL)isEqual:(id)other {
    return [other isKindOfClass:[TNObject class]] && [(TNObject *)other handle] == _handle;
}

- (NSUInteger)hash {
    return (NSUInteger)(_handle ^ (_handle >> 32));
}

- (id)copyWithZone:(NSZone *)zone {
    (void)zone;
    return TN_RETAIN(self);
}

- (NSString *)description {
    const char *kind = tn_is_alive(_handle) ? tn_class_name(tn_object_class(_handle)) : "dead";
    return [NSString
        stringWithFormat:@"<%@: %s 0x%llx>", [self class], kind, (unsigned long long)_handle];
}

@end
