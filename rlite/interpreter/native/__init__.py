"""Hot scalar loops and numeric functions as machine code.

Machine code handles only the plain case. For anything else (NA in a test, integer overflow, a
subscript out of range, a call that it does not know) it gives up before the statement has any
effect, and the ordinary evaluator takes over from that statement.
"""
