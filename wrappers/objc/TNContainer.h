#import "TNDefines.h"

TN_ASSUME_NONNULL_BEGIN

/// What `TNArray` and `TNDictionary` share. A container retains what it holds and belongs to one
/// thread at a time. Like Foundation's, it raises for nil and for an index that is out of range.
///
/// `for ... in` is a pass: it visits once, in order, what was there at its start and has not been
/// removed before its turn. What is removed meanwhile is released when the outermost pass ends. A
/// loop that is left early ends its pass when its autorelease pool drains, at the latest.
@interface TNContainer : NSObject <NSFastEnumeration> {
@protected
    tn_ref _handle;
@private
    void *_newestLoop;
}

@property(nonatomic, readonly) NSUInteger count;

/// Lets the next thread that uses the receiver become its owner. It ends every `for ... in` over
/// the receiver, and raises during any other pass.
- (void)disown;

@end

TN_ASSUME_NONNULL_END
