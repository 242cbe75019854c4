"""Hot loops and functions on numbers as machine code.

Machine code handles only the plain case. For anything else (NA in a test, integer overflow, a
subscript out of range, a call that it does not know) it gives up, what the statement has done so
far is undone, and the ordinary evaluator takes over from that statement.
"""
